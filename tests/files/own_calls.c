/* Calls of the server's own that a kept descriptor could hold up or get around. */
#include "files/page.h"
#include "support/board.h"
#include "support/clock.h"
#include "support/threads.h"

#include <linux/landlock.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

SOLO_SCENARIO(own_deletion_is_reported_at_once) {
    write_text(PAGE, PAGE_TEXT);
    int notifier = MUST(inotify_init1(IN_NONBLOCK));
    MUST(inotify_add_watch(notifier, PAGE, IN_DELETE_SELF));
    warm_up_page(PAGE, PAGE_TEXT);
    MUST(unlink(PAGE));
    struct inotify_event event = {0};
    CHECK_EQUAL(read(notifier, &event, sizeof event), sizeof event);
    CHECK_EQUAL(event.mask, IN_DELETE_SELF);
}

static void *close_when_told(void *file) {
    await_announcement();
    MUST(close(*(int *)file));
    expect_page(PAGE, PAGE_TEXT);
    announce();
    return NULL;
}

static void spawn_child_that_blocks(struct stage *stage) {
    (void)stage;
    MUST(mkfifo("first", 0600));
    MUST(mkfifo("second", 0600));
    posix_spawn_file_actions_t actions;
    CHECK_EQUAL(posix_spawn_file_actions_init(&actions), 0);
    CHECK_EQUAL(posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "first", O_RDONLY, 0), 0);
    CHECK_EQUAL(posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "second", O_RDONLY, 0), 0);
    static int file;
    pthread_t thread = start_thread(close_when_told, &file);
    create_warm_page();
    file = open_page();
    announce();
    pid_t child = 0;
    CHECK_EQUAL(posix_spawnp(&child, "true", &actions, NULL, (char *[]){"true", NULL}, environ), 0);
    expect_child_end(child, 0);
    join_thread(thread);
    CHECK_EQUAL(posix_spawn_file_actions_destroy(&actions), 0);
}

static void let_child_past(const char *fifo) {
    SLEEP_UNTIL(open(fifo, O_WRONLY | O_NONBLOCK) >= 0);
}

/* Between the two FIFOs the spawn is certain to be under way. */
static void free_child_after_close(struct stage *stage) {
    (void)stage;
    await_announcement();
    let_child_past("first");
    announce();
    await_announcement();
    let_child_past("second");
}

SCENARIO(close_during_blocked_spawn, spawn_child_that_blocks, free_child_after_close)

/* The ruleset governs reading, and allows it nowhere. */
SOLO_SCENARIO(landlock_forbids_opens) {
    struct landlock_ruleset_attr rules = {.handled_access_fs = LANDLOCK_ACCESS_FS_READ_FILE};
    int ruleset = MUST(syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0));
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    create_warm_page();
    int opened_before = open_page();
    MUST(syscall(SYS_landlock_restrict_self, ruleset, 0));
    expect_text_and_end(opened_before, PAGE_TEXT);
    MUST(close(opened_before));
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        CHECK_FAILS(open(PAGE, O_RDONLY), EACCES);
}
