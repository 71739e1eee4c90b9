/* However the server learns of a change, its next look-up sees it. It makes no wait in between. */
#include "files/page.h"
#include "support/board.h"
#include "support/clock.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>

#define VERSIONS 12

enum channel { BY_REQUEST, BY_PIPE, BY_FLOCK, BY_SIGNAL, BY_SHARED_MEMORY };

/* The versions differ in length, so that a stale stat shows. NULL stands for no file. */
static const char *text_of(int version) {
    return version % 4 == 3 ? NULL : &"abcdefghijklmnopqrstuvwxyz"[version];
}

/* In turn: made anew, rewritten in place, renamed over and removed. */
static void publish(int version) {
    if (!text_of(version))
        MUST(unlink(PAGE));
    else if (version % 4 == 2)
        replace_page(PAGE, text_of(version));
    else
        write_text(PAGE, text_of(version));
}

static atomic_bool signalled;

static void note_signal(int number) {
    signalled = number == SIGUSR1;
}

static int open_channel(enum channel kind, int connection) {
    if (kind == BY_REQUEST)
        return connection;
    if (kind == BY_PIPE)
        CHECK(mkfifo("channel", 0600) == 0 || errno == EEXIST);
    return MUST(open("channel", O_RDWR | O_CREAT, 0600));
}

static void learn(enum channel kind, int channel) {
    char byte = 0;
    if (kind == BY_FLOCK) {
        MUST(flock(channel, LOCK_SH));
        MUST(flock(channel, LOCK_UN));
    } else if (kind == BY_SIGNAL) {
        COMPUTE_UNTIL(atomic_exchange(&signalled, false));
    } else if (kind == BY_SHARED_MEMORY) {
        compute_until_announcement();
    } else {
        COMPUTE_UNTIL(read(channel, &byte, 1) == 1);
    }
}

static void tell(enum channel kind, int channel) {
    if (kind == BY_FLOCK)
        MUST(flock(channel, LOCK_UN));
    else if (kind == BY_SIGNAL)
        MUST(kill(board->server_pid, SIGUSR1));
    else if (kind == BY_SHARED_MEMORY)
        announce();
    else
        send_text(channel, "?");
}

static void look_after_each_news(struct stage *stage) {
    enum channel kind = stage->variant;
    int channel = open_channel(kind, stage->connection);
    set_nonblocking(channel, true);
    CHECK(signal(SIGUSR1, note_signal) != SIG_ERR);
    publish(0);
    for (int version = 1; version < VERSIONS; version++) {
        announce();
        await_announcement();
        warm_up_page(PAGE, text_of(version - 1));
        announce();
        learn(kind, channel);
        expect_page(PAGE, text_of(version));
    }
}

static void change_and_tell(struct stage *stage) {
    enum channel kind = stage->variant;
    int channel = open_channel(kind, stage->connection);
    for (int version = 1; version < VERSIONS; version++) {
        await_announcement();
        if (kind == BY_FLOCK)
            MUST(flock(channel, LOCK_EX));
        announce();
        await_announcement();
        publish(version);
        tell(kind, channel);
    }
}

SCENARIO(news_by_request, look_after_each_news, change_and_tell, .variant = BY_REQUEST)
SCENARIO(news_by_pipe, look_after_each_news, change_and_tell, .variant = BY_PIPE)
SCENARIO(news_by_flock, look_after_each_news, change_and_tell, .variant = BY_FLOCK)
SCENARIO(news_by_signal, look_after_each_news, change_and_tell, .variant = BY_SIGNAL)
SCENARIO(news_by_shared_memory, look_after_each_news, change_and_tell, .variant = BY_SHARED_MEMORY)

/* The child is made before the warm-up, as a fork drops what Ferry has kept. */
SOLO_SCENARIO(news_by_child_exit) {
    publish(0);
    for (int version = 1; version < VERSIONS; version++) {
        pid_t child = MUST(fork());
        if (child == 0) {
            SLEEP_UNTIL(board->value == version);
            warm_up_page(PAGE, text_of(version - 1));
            publish(version);
            expect_page(PAGE, text_of(version)); /* it must not use up the parent's notice */
            _exit(0);
        }
        warm_up_page(PAGE, text_of(version - 1));
        board->value = version;
        expect_child_end(child, 0);
        expect_page(PAGE, text_of(version));
    }
}

SOLO_SCENARIO(news_by_own_call) {
    for (int version = 0; version < VERSIONS; version++) {
        publish(version);
        warm_up_page(PAGE, text_of(version));
    }
}

#define REWRITES 300

static void serve_rewritten_page(struct stage *stage) {
    create_warm_page();
    for (int request = 0; request < WARM_UP_LOOKS + REWRITES; request++)
        serve_page(stage->connection);
}

/* Many rewrites fall within one tick of the clock that dates files. */
static void rewrite_between_requests(struct stage *stage) {
    for (int request = 0; request < WARM_UP_LOOKS; request++)
        request_page(stage->connection, PAGE_TEXT);
    int file = MUST(open(PAGE, O_WRONLY));
    for (int version = 0; version < REWRITES; version++) {
        const char *text = FORMAT("%010d", version);
        CHECK_EQUAL(pwrite(file, text, strlen(text), 0), strlen(PAGE_TEXT));
        request_page(stage->connection, text);
    }
}

SCENARIO(rapid_rewrites, serve_rewritten_page, rewrite_between_requests)

#define MOST_EVENTS 100000

/* More events than inotify queues, so that the one that matters is lost. */
SOLO_SCENARIO(news_in_a_flood) {
    long queue = strtol(read_text("/proc/sys/fs/inotify/max_queued_events").bytes, NULL, 10);
    write_text("noise", "");
    create_warm_page();
    warm_up_page("noise", "");
    write_text("replacement", "new");
    for (long event = 0; event <= MIN(queue, MOST_EVENTS); event += 2) {
        MUST(link("noise", "more noise"));
        MUST(unlink("more noise"));
    }
    MUST(rename("replacement", PAGE));
    expect_page(PAGE, "new");
}
