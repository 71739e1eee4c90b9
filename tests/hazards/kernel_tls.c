/*
 * A connection that starts in plain text and moves to kernel TLS. Where the kernel has none, both
 * sides go on in plain text, which still shows the order and that nothing was read ahead.
 */
#include "support/board.h"
#include "support/check.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <linux/tls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

static bool attach_tls(int connection) {
    int result = setsockopt(connection, IPPROTO_TCP, TCP_ULP, "tls", sizeof "tls");
    CHECK(result == 0 || errno == ENOENT);
    return result == 0;
}

static void set_key(int connection, int direction) {
    struct tls12_crypto_info_aes_gcm_128 key = {.info = {TLS_1_2_VERSION, TLS_CIPHER_AES_GCM_128}};
    MUST(setsockopt(connection, SOL_TLS, direction, &key, sizeof key));
}

static void start_tls_after_plain_reply(struct stage *stage) {
    await_announcement();
    expect_text(stage->connection, "plain request");
    set_cork(stage->connection, true);
    send_text(stage->connection, "plain reply");
    bool encrypted = attach_tls(stage->connection);
    CHECK_EQUAL(encrypted, board->value);
    if (encrypted) {
        set_key(stage->connection, TLS_TX);
        set_key(stage->connection, TLS_RX);
    }
    expect_text(stage->connection, "secret request");
    send_text(stage->connection, "secret reply");
    set_cork(stage->connection, false);
    await_announcement();
}

/* The first record is already waiting when the server reads the plain text in front of it. */
static void send_record_behind_plain_request(struct stage *stage) {
    send_text(stage->connection, "plain request");
    bool encrypted = attach_tls(stage->connection);
    if (encrypted)
        set_key(stage->connection, TLS_TX);
    send_text(stage->connection, "secret request");
    board->value = encrypted;
    announce();
    expect_text(stage->connection, "plain reply");
    if (encrypted)
        set_key(stage->connection, TLS_RX);
    expect_text(stage->connection, "secret reply");
    announce();
}

SCENARIO(kernel_tls, start_tls_after_plain_reply, send_record_behind_plain_request)
