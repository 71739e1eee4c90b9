/* A posted call has no power that the posting thread has given up. */
#include "api/affinity.h"
#include "api/posts.h"
#include "support/clock.h"
#include "support/filter.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/tasks.h"
#include "support/text_files.h"
#include "support/threads.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <stdatomic.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROUNDS 20

/* Only root's capabilities can open it. */
static void create_secret(void) {
    MUST(mknod("secret", S_IFREG, 0));
}

static long open_secret(void) {
    long file = POST_AND_COLLECT(SYS_openat, AT_FDCWD, (long)"secret", O_RDONLY);
    return file < 0 ? file : close((int)file);
}

SOLO_SCENARIO(async_setuid) {
    create_secret();
    struct blocked_call call;
    block_call(&call);
    CHECK_EQUAL(open_secret(), 0);
    MUST(setuid(NOBODY));
    expect_no_task_with_other_uid();
    CHECK_EQUAL(open_secret(), -EACCES);
    release_call(&call);
    collect_released_call(&call);
    CHECK(count_syscall_threads() > 0);
    expect_no_task_with_other_uid();
}

enum loss { BY_BARE_SETUID, BY_SETFSUID, BY_CAPSET };

static void *lose_power(void *argument) {
    const struct stage *stage = argument;
    CHECK_EQUAL(open_secret(), 0);
    post_load(100);
    if (stage->variant == BY_BARE_SETUID)
        MUST(syscall(SYS_setuid, NOBODY));
    else if (stage->variant == BY_SETFSUID)
        setfsuid(NOBODY);
    else
        MUST(syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0},
                     (struct __user_cap_data_struct[_LINUX_CAPABILITY_U32S_3]){0}));
    CHECK_EQUAL(open_secret(), -EACCES);
    CHECK_EQUAL(open_secret(), -EACCES);
    return NULL;
}

/* The other threads keep theirs, whoever started the system call threads. */
static void lose_power_on_one_thread(struct stage *stage) {
    create_secret();
    for (int round = 0; round < ROUNDS; round++) {
        join_thread(start_thread(lose_power, stage));
        CHECK_EQUAL(open_secret(), 0);
    }
}

SCENARIO(async_bare_setuid, lose_power_on_one_thread, stand_by, .variant = BY_BARE_SETUID)
SCENARIO(async_setfsuid, lose_power_on_one_thread, stand_by, .variant = BY_SETFSUID)
SCENARIO(async_capset, lose_power_on_one_thread, stand_by, .variant = BY_CAPSET)

static atomic_bool has_tried;

static void *open_as_nobody(void *unused) {
    setfsuid(NOBODY);
    struct ferry_entry *entries[FERRY_PAGE_ENTRIES];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
            entries[i] = POST(SYS_openat, AT_FDCWD, (long)"secret", O_RDONLY);
        for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
            CHECK_EQUAL(collect_entry(entries[i]), -EACCES);
    }
    has_tried = true;
    return unused;
}

SOLO_SCENARIO(async_two_identities_at_once) {
    create_secret();
    pthread_t thread = start_thread(open_as_nobody, NULL);
    while (!has_tried)
        CHECK_EQUAL(open_secret(), 0);
    join_thread(thread);
}

/* The poster ends as it began, but the system call threads have become root again meanwhile. */
SOLO_SCENARIO(async_identity_comes_back) {
    create_secret();
    for (int round = 0; round < ROUNDS; round++) {
        MUST(seteuid(NOBODY));
        CHECK_EQUAL(open_secret(), -EACCES);
        MUST(seteuid(0));
        MUST(syscall(SYS_setresuid, -1, NOBODY, -1));
        CHECK_EQUAL(open_secret(), -EACCES);
        MUST(syscall(SYS_setresuid, -1, 0, -1));
    }
}

SOLO_SCENARIO(async_new_threads_for_new_namespace) {
    const char *path = "/proc/thread-self/ns/uts";
    for (int round = 0; round < ROUNDS; round++) {
        struct stat own;
        struct stat theirs;
        post_load(100);
        MUST(unshare(CLONE_NEWUTS));
        CHECK_EQUAL(ferry_async_set_cores(FORMAT("%d", last_core())), 0);
        CHECK_EQUAL(POST_AND_COLLECT(SYS_stat, (long)path, (long)&theirs), 0);
        MUST(stat(path, &own));
        CHECK_EQUAL(theirs.st_ino, own.st_ino);
    }
}

static void *write_around_filter(void *argument) {
    int file = *(int *)argument;
    post_load(100);
    filter_one_call(THIS_THREAD, SYS_pwrite64, SECCOMP_RET_ERRNO | EDOM);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_pwrite64, file, (long)"x", 1), -EDOM);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_write, file, (long)"x", 1), 1);
    return NULL;
}

SOLO_SCENARIO(async_seccomp) {
    int file = create_records_file("file", 0);
    for (int round = 0; round < ROUNDS; round++) {
        join_thread(start_thread(write_around_filter, &file));
        CHECK_EQUAL(POST_AND_COLLECT(SYS_pwrite64, file, (long)"x", 1), 1);
    }
}

/* The two threads have as many filters, and differ only in what those say. */
static void *post_under_own_filter(void *error) {
    filter_one_call(THIS_THREAD, SYS_getppid, SECCOMP_RET_ERRNO | (uintptr_t)error);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_getppid), -(long)error);
    return NULL;
}

SOLO_SCENARIO(async_two_filters) {
    join_thread(start_thread(post_under_own_filter, (void *)EDOM));
    join_thread(start_thread(post_under_own_filter, (void *)ERANGE));
}
