/* Ferry copies what the kernel would have, so a fault in the copy must become EFAULT. */
#include "support/check.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

enum disposition { DEFAULT, BLOCKED, IGNORED, HANDLED };

static void fail_on_signal(int number) {
    FAIL("the program's handler saw signal %d", number);
}

static void set_disposition(int number, enum disposition disposition) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    if (disposition == BLOCKED)
        MUST(sigprocmask(SIG_BLOCK, &set, NULL));
    else if (disposition != DEFAULT)
        CHECK(signal(number, disposition == IGNORED ? SIG_IGN : fail_on_signal) == SIG_DFL);
}

static void pass_everywhere(int out, int file, void *bad) {
    struct iovec bad_piece = {bad, 10};
    send_text(out, "<");
    CHECK_FAILS(write(out, bad, 10), EFAULT);
    CHECK_FAILS(send(out, bad, 10, MSG_MORE), EFAULT);
    CHECK_FAILS(writev(out, &bad_piece, 1), EFAULT);
    CHECK_FAILS(writev(out, bad, 1), EFAULT);
    CHECK_FAILS(sendmsg(out, &(struct msghdr){.msg_iov = &bad_piece, .msg_iovlen = 1}, 0), EFAULT);
    CHECK_FAILS(sendmsg(out, &(struct msghdr){.msg_iov = bad, .msg_iovlen = 1}, 0), EFAULT);
    CHECK_FAILS(sendmsg(out, bad, 0), EFAULT);
    CHECK_FAILS(sendfile(out, file, bad, 10), EFAULT);
    send_text(out, ">");
}

static void pass_bad_pointers(struct stage *stage) {
    set_disposition(SIGSEGV, stage->variant);
    set_disposition(SIGBUS, stage->variant);
    int file = create_records_file("page", 10);
    void *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *past_end_of_file = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, getpagesize());
    CHECK(forbidden != MAP_FAILED && past_end_of_file != MAP_FAILED);
    pass_everywhere(stage->connection, file, forbidden);
    pass_everywhere(stage->connection, file, past_end_of_file);
    MUST(close(stage->connection));

    sigset_t set;
    MUST(sigprocmask(SIG_BLOCK, NULL, &set));
    CHECK_EQUAL(sigismember(&set, SIGSEGV), stage->variant == BLOCKED);
    sigemptyset(&set);
    MUST(sigpending(&set));
    CHECK(sigisemptyset(&set));
}

static void expect_good_sends_only(struct stage *stage) {
    expect_text_and_end(stage->connection, "<><>");
}

SCENARIO(bad_pointer_sigsegv_default, pass_bad_pointers, expect_good_sends_only, .variant = DEFAULT)
SCENARIO(bad_pointer_sigsegv_blocked, pass_bad_pointers, expect_good_sends_only, .variant = BLOCKED)
SCENARIO(bad_pointer_sigsegv_ignored, pass_bad_pointers, expect_good_sends_only, .variant = IGNORED)
SCENARIO(bad_pointer_sigsegv_handled, pass_bad_pointers, expect_good_sends_only, .variant = HANDLED)
