/* Locks last as long as they do natively, whatever descriptors Ferry keeps or closes. */
#include "files/page.h"
#include "support/board.h"
#include "support/records.h"

#include <stdlib.h>
#include <sys/file.h>

enum question { IS_RECORD_LOCKED, IS_FLOCKED, NO_MORE };

static bool ask_peer(enum question question) {
    board->value = question;
    announce();
    await_announcement();
    return board->value;
}

static void answer_about_locks(struct stage *stage) {
    (void)stage;
    for (bool finished = false; !finished; announce()) {
        await_announcement();
        finished = board->value == NO_MORE;
        int file = open_page();
        struct flock lock = {.l_type = F_WRLCK};
        MUST(fcntl(file, F_GETLK, &lock));
        board->value = board->value == IS_FLOCKED ? flock(file, LOCK_EX | LOCK_NB) != 0
                                                  : lock.l_type != F_UNLCK;
        MUST(close(file));
    }
}

static void lock_page(int file, int command) {
    MUST(fcntl(file, command, &(struct flock){.l_type = F_RDLCK}));
    CHECK(ask_peer(IS_RECORD_LOCKED));
}

/* The variant is how the locked descriptor is opened. Any close of the file drops the lock. */
static void lose_lock_by_close(struct stage *stage) {
    int file = create_records_file(PAGE, 0);
    create_warm_page();
    int opened_before = open_page();
    if (stage->variant == O_RDONLY)
        file = open_page();
    lock_page(file, F_SETLK);
    MUST(close(opened_before));
    CHECK(!ask_peer(IS_RECORD_LOCKED));
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        lock_page(file, F_SETLK);
        expect_page(PAGE, PAGE_TEXT);
        CHECK(!ask_peer(IS_RECORD_LOCKED));
    }
    ask_peer(NO_MORE);
}

SCENARIO(posix_lock_on_saved_open, lose_lock_by_close, answer_about_locks, .variant = O_RDONLY)
SCENARIO(posix_lock_on_other_open, lose_lock_by_close, answer_about_locks, .variant = O_RDWR)

/* Each of these would make Ferry close a descriptor that it had kept. */
static void keep_lock_without_close(struct stage *stage) {
    (void)stage;
    create_warm_page();
    int opened_before = open_page();
    lock_page(open_page(), F_SETLK);
    MUST(dup(opened_before));
    MUST(chmod(PAGE, 0600));
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        MUST(stat(PAGE, &(struct stat){0}));
        expect_text(open_page(), PAGE_TEXT);
    }
    CHECK_EQUAL(system("true"), 0);
    go_idle();
    CHECK(ask_peer(IS_RECORD_LOCKED));
    ask_peer(NO_MORE);
}

SCENARIO(posix_lock_stays, keep_lock_without_close, answer_about_locks)

/* These belong to one open: other opens neither share nor drop them, and its close does. */
static void lock_one_open(struct stage *stage) {
    enum question question = stage->variant;
    create_warm_page();
    int bystander = open_page();
    int file = open_page();
    if (question == IS_FLOCKED) {
        MUST(flock(file, LOCK_EX));
        CHECK_FAILS(flock(open_page(), LOCK_EX | LOCK_NB), EWOULDBLOCK);
    } else {
        lock_page(file, F_OFD_SETLK);
    }
    MUST(close(bystander));
    warm_up_page(PAGE, PAGE_TEXT);
    CHECK(ask_peer(question));
    MUST(close(file));
    CHECK(!ask_peer(question));
    ask_peer(NO_MORE);
}

SCENARIO(flock, lock_one_open, answer_about_locks, .variant = IS_FLOCKED)
SCENARIO(open_file_lock, lock_one_open, answer_about_locks, .variant = IS_RECORD_LOCKED)
