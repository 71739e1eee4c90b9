/* Locks last as long as they do natively, whatever descriptors Ferry keeps or closes. */
#include "files/page.h"
#include "support/board.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/threads.h"

#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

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

/* A mapping holds the open that it was made from, and that one's locks, but no later open's. */
static void lock_after_mapping(struct stage *stage) {
    (void)stage;
    create_warm_page();
    int file = open_page();
    CHECK(mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0) != MAP_FAILED);
    MUST(close(file));
    file = open_page();
    MUST(flock(file, LOCK_SH));
    CHECK(ask_peer(IS_FLOCKED));
    MUST(close(file));
    CHECK(!ask_peer(IS_FLOCKED));
    ask_peer(NO_MORE);
}

SCENARIO(flock_after_mapping, lock_after_mapping, answer_about_locks)

#define LONG_PAGE_SIZE (256 * 1024L) /* far more than a narrow connection takes unread */

static void *send_long_page(void *connection) {
    CHECK_EQUAL(sendfile(*(int *)connection, open_page(), &(off_t){0}, LONG_PAGE_SIZE),
                LONG_PAGE_SIZE);
    return NULL;
}

/* The lock is taken while a kept descriptor is in use, so Ferry cannot close that one first. */
static void lock_during_sendfile(struct stage *stage) {
    int file = create_records_file(PAGE, LONG_PAGE_SIZE);
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        MUST(close(open_page()));
    pthread_t thread = start_thread(send_long_page, &stage->connection);
    await_announcement();
    MUST(fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK}));
    announce();
    join_thread(thread);
    await_announcement();
    CHECK(ask_peer(IS_RECORD_LOCKED));
    ask_peer(NO_MORE);
}

static void read_page_once_locked(struct stage *stage) {
    SLEEP_UNTIL(queue_length(stage->connection, FIONREAD) > 0);
    announce();
    await_announcement();
    expect_records(stage->connection, 0, LONG_PAGE_SIZE, false);
    announce();
    answer_about_locks(stage);
}

SCENARIO(posix_lock_during_sendfile, lock_during_sendfile, read_page_once_locked, .narrow = true)

/* A write lease is refused while the file has any other open, and broken by a new one. */
static void take_leases(struct stage *stage) {
    create_warm_page();
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        int file = MUST(open(PAGE, stage->variant));
        MUST(fcntl(file, F_SETLEASE, F_WRLCK));
        CHECK_EQUAL(fcntl(file, F_GETLEASE), F_WRLCK);
        MUST(close(file));
        expect_page(PAGE, PAGE_TEXT);
    }
}

SCENARIO(lease_on_saved_open, take_leases, stand_by, .variant = O_RDONLY)
SCENARIO(lease_on_other_open, take_leases, stand_by, .variant = O_RDWR)
