/* What the server could look up as root, it cannot once it has given that up. */
#include "files/page.h"
#include "support/filter.h"
#include "support/tasks.h"
#include "support/threads.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#define STRANGER 12345

/* They are a stranger's, so that root needs its capabilities for them. */
static void create_secrets(mode_t group_access) {
    MUST(mkdir("vault", 0700 | group_access));
    write_text("vault/page", "inner");
    write_text("secret", "secret");
    MUST(chmod("secret", 0600 | group_access));
    MUST(chown("secret", STRANGER, STRANGER));
    MUST(chown("vault", STRANGER, STRANGER));
    write_text(PAGE, PAGE_TEXT);
}

static void warm_up_secrets(void) {
    warm_up_page("secret", "secret");
    warm_up_page("vault/page", "inner");
    warm_up_page("vault/missing", NULL);
}

static void expect_secrets_refused(void) {
    struct stat status;
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        CHECK_FAILS(open("secret", O_RDONLY), EACCES);
        CHECK_FAILS(open("vault/page", O_RDONLY), EACCES);
        CHECK_FAILS(stat("vault/page", &status), EACCES);
        CHECK_FAILS(open("vault/missing", O_RDONLY), EACCES);
        expect_page(PAGE, PAGE_TEXT);
    }
}

enum demotion { SETUID, SETEUID, SETFSUID, CAPSET };

static void demote(enum demotion demotion) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    if (demotion == SETUID)
        MUST(setuid(NOBODY));
    else if (demotion == SETEUID)
        MUST(seteuid(NOBODY));
    else if (demotion == SETFSUID)
        CHECK_EQUAL(setfsuid(NOBODY), 0);
    else
        MUST(syscall(SYS_capset, &header, (struct __user_cap_data_struct[2]){0}));
}

static void give_up_root(struct stage *stage) {
    create_secrets(0);
    warm_up_secrets();
    int opened_as_root = MUST(open("secret", O_RDONLY));
    demote(stage->variant);
    expect_secrets_refused();
    expect_text_and_end(MUST(dup(opened_as_root)), "secret");
}

SCENARIO(setuid, give_up_root, stand_by, .variant = SETUID)
SCENARIO(seteuid, give_up_root, stand_by, .variant = SETEUID)
SCENARIO(setfsuid, give_up_root, stand_by, .variant = SETFSUID)
SCENARIO(capset, give_up_root, stand_by, .variant = CAPSET)

SOLO_SCENARIO(seteuid_back_and_forth) {
    create_secrets(0);
    for (int round = 0; round < 3; round++) {
        warm_up_secrets();
        MUST(seteuid(NOBODY));
        expect_secrets_refused();
        MUST(seteuid(0));
    }
}

SOLO_SCENARIO(loss_of_a_group) {
    create_secrets(S_IRGRP | S_IXGRP);
    MUST(setgroups(1, &(gid_t){STRANGER}));
    MUST(seteuid(NOBODY));
    warm_up_secrets();
    MUST(seteuid(0));
    MUST(setgroups(0, NULL));
    MUST(seteuid(NOBODY));
    expect_secrets_refused();
}

static pthread_barrier_t turn;

static void *look_as_nobody(void *unused) {
    demote(SETFSUID);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    expect_secrets_refused();
    return unused;
}

/* The main thread is still root, and looks the secrets up after the other has stopped being. */
SOLO_SCENARIO(setfsuid_in_one_thread) {
    create_secrets(0);
    warm_up_secrets();
    CHECK_EQUAL(pthread_barrier_init(&turn, NULL, 2), 0);
    pthread_t thread = start_thread(look_as_nobody, NULL);
    pthread_barrier_wait(&turn);
    warm_up_secrets();
    pthread_barrier_wait(&turn);
    join_thread(thread);
}

SOLO_SCENARIO(filter_forbids_opens) {
    create_warm_page();
    int opened_before = open_page();
    filter_one_call(THIS_THREAD, SYS_openat, SECCOMP_RET_ERRNO | EPERM);
    CHECK_FAILS(open(PAGE, O_RDONLY), EPERM);
    expect_text_and_end(opened_before, PAGE_TEXT);
}
