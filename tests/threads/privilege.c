/* No carrier lends a thread a power that the thread has given up. */
#include "crowd.h"
#include "support/filter.h"
#include "support/records.h"
#include "support/tasks.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define ROUNDS 100
#define CHOSEN 3

static atomic_bool time_to_drop;
static atomic_bool all_have_dropped;
static _Thread_local bool has_dropped;

static void try_secret(bool allowed) {
    if (allowed)
        CHECK_EQUAL(close(open("secret", O_RDONLY)), 0);
    else
        CHECK_FAILS(open("secret", O_RDONLY), EACCES);
}

static void drop_file_user(void) {
    setfsuid(NOBODY);
}

static void drop_user_by_bare_call(void) {
    MUST(syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY));
}

static void drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    MUST(syscall(SYS_capset, &header, (struct __user_cap_data_struct[2]){{0}}));
}

static void filter_opens(void) {
    filter_one_call(THIS_THREAD, SYS_openat, SECCOMP_RET_ERRNO | EACCES);
}

static void (*const drops[])(void) = {drop_file_user, drop_user_by_bare_call, drop_capabilities,
                                      filter_opens};
static void (*drop)(void);

static void drop_once_and_try_secret(int index, long) {
    if (index == CHOSEN && time_to_drop && !has_dropped) {
        drop();
        has_dropped = true;
    }
    try_secret(!has_dropped);
}

/* Only a capability opens it. */
static void create_secret(void) {
    int secret = create_records_file("secret", 1);
    MUST(fchmod(secret, 0));
    MUST(close(secret));
}

static void drop_in_one_thread(struct stage *stage) {
    create_secret();
    drop = drops[stage->variant];
    start_crowd(stage, drop_once_and_try_secret);
    time_to_drop = true;
    await_rounds(ROUNDS);
    await_visit();
    await_rounds(ROUNDS);
    end_crowd();
}

SCENARIO(one_thread_sets_its_file_user, drop_in_one_thread, load_crowd)
SCENARIO(one_thread_sets_its_user, drop_in_one_thread, load_crowd, .variant = 1)
SCENARIO(one_thread_drops_capabilities, drop_in_one_thread, load_crowd, .variant = 2)
SCENARIO(one_thread_installs_a_filter, drop_in_one_thread, load_crowd, .variant = 3)

static void drop_for_all_and_try_secret(int index, long) {
    if (index == CHOSEN && time_to_drop && !all_have_dropped) {
        MUST(setuid(NOBODY));
        expect_no_task_with_other_uid();
        all_have_dropped = true;
    }
    if (all_have_dropped)
        try_secret(false);
}

static void drop_in_all_threads(struct stage *stage) {
    create_secret();
    start_crowd(stage, drop_for_all_and_try_secret);
    time_to_drop = true;
    REST_UNTIL(all_have_dropped);
    await_visit();
    await_rounds(ROUNDS);
    expect_no_task_with_other_uid();
    end_crowd();
}

SCENARIO(setuid_reaches_every_task, drop_in_all_threads, load_crowd)

static void expect_filter(int, long) {
    if (all_have_dropped)
        CHECK_FAILS(syscall(SYS_getppid), EPERM);
}

CROWD_SCENARIO(filter_reaches_every_task, expect_filter) {
    filter_one_call(ALL_THREADS, SYS_getppid, SECCOMP_RET_ERRNO | EPERM);
    all_have_dropped = true;
    CHECK_EQUAL(count_tasks_with("Seccomp:\t0"), 0);
    await_rounds(ROUNDS);
}

CROWD_SCENARIO(filter_makes_ferry_leave, NULL) {
    install_harmless_filter(ALL_THREADS);
    await_rounds(ROUNDS);
    SLEEP_UNTIL(count_tasks_with("") == 1 + CROWD_SIZE);
}

static void move_once_and_look_around(int index, long) {
    if (index == CHOSEN && time_to_drop && !has_dropped) {
        MUST(unshare(CLONE_FS));
        MUST(chdir("/"));
        has_dropped = true;
    }
    struct stat status;
    CHECK_EQUAL(stat("board", &status), has_dropped ? -1 : 0);
}

CROWD_SCENARIO(one_thread_has_its_own_folder, move_once_and_look_around) {
    time_to_drop = true;
    await_rounds(ROUNDS);
}
