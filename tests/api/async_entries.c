/* Each function of <ferry/async.h>, and each of its errors. */
#include "api/posts.h"
#include "support/clock.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sigpipe.h"
#include "support/text_files.h"
#include "support/threads.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

SOLO_SCENARIO(async_results) {
    errno = EDOM;
    long file = POST_AND_COLLECT(SYS_openat, AT_FDCWD, (long)"file", O_RDWR | O_CREAT, 0600);
    CHECK(file >= 0);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_write, file, (long)"text", 4), 4);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_lseek, file, 1L << 40, SEEK_SET), 1L << 40);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_close, file), 0);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_unlink, (long)"absent"), -ENOENT);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_getpid), getpid());
    CHECK_EQUAL(errno, EDOM);
    CHECK(strcmp(read_text("file").bytes, "text") == 0);
    CHECK(count_syscall_threads() > 0);
}

SOLO_SCENARIO(async_six_arguments) {
    int file = create_records_file("file", 8192);
    long mapping = POST_AND_COLLECT(SYS_mmap, 0, 4096, PROT_READ, MAP_SHARED, file, 4096);
    CHECK(mapping > 0);
    check_records((const char *)mapping, 4096, 4096);
}

SOLO_SCENARIO(async_test_and_wait) {
    CHECK_EQUAL(ferry_async_wait_all(0), 0);
    struct blocked_call call;
    block_call(&call);
    CHECK_EQUAL(ferry_async_test(call.entry), 0);
    CHECK_EQUAL(ferry_async_wait(call.entry, 0), -ETIMEDOUT);
    CHECK_EQUAL(ferry_async_wait_all(0), -ETIMEDOUT);
    long start = now_ms();
    CHECK_EQUAL(ferry_async_wait(call.entry, 30), -ETIMEDOUT);
    CHECK_EQUAL(ferry_async_wait_all(30), -ETIMEDOUT);
    CHECK_BETWEEN(now_ms() - start, 60, PATIENCE_MS);

    release_call(&call);
    CHECK_EQUAL(ferry_async_wait(call.entry, -1), 0);
    CHECK_EQUAL(ferry_async_wait_all(-1), 0);
    CHECK_EQUAL(ferry_async_test(call.entry), 1);
    collect_released_call(&call);
}

SOLO_SCENARIO(async_call_runs_unasked) {
    struct ferry_entry *entry = POST(SYS_mkdir, (long)"folder", 0700);
    SLEEP_UNTIL(access("folder", F_OK) == 0);
    CHECK_EQUAL(collect_entry(entry), 0);
}

SOLO_SCENARIO(async_full_page) {
    struct ferry_entry *entries[FERRY_PAGE_ENTRIES];
    for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
        entries[i] = POST(SYS_getpid, 1, 2, 3, 4, 5, 6);
    struct ferry_entry *extra = NULL;
    CHECK_EQUAL(ferry_async_take(&extra), -EAGAIN);
    CHECK_EQUAL(ferry_async_wait_all(PATIENCE_MS), 0);
    CHECK_EQUAL(ferry_async_take(&extra), -EAGAIN); /* done is not yet free */

    CHECK_EQUAL(ferry_async_collect(entries[100]), getpid());
    CHECK_EQUAL(ferry_async_take(&entries[100]), 0);
    CHECK_EQUAL(entries[100]->number, 0);
    for (int i = 0; i < 6; i++)
        CHECK_EQUAL(entries[100]->args[i], 0);
    for (int i = 0; i < FERRY_PAGE_ENTRIES; i++)
        CHECK_EQUAL(ferry_async_collect(entries[i]), i == 100 ? -ECANCELED : getpid());
}

static void *expect_foreign(void *entry) {
    CHECK_EQUAL(ferry_async_submit(entry), -EINVAL);
    CHECK_EQUAL(ferry_async_test(entry), -EINVAL);
    CHECK_EQUAL(ferry_async_wait(entry, -1), -EINVAL);
    CHECK_EQUAL(ferry_async_collect(entry), -EINVAL);
    return NULL;
}

SOLO_SCENARIO(async_misused_entries) {
    expect_foreign(NULL);
    CHECK_EQUAL(ferry_async_take(NULL), -EFAULT);
    struct ferry_entry *entry = FILL(SYS_getpid);
    expect_foreign(NULL);
    expect_foreign(&(struct ferry_entry){.number = SYS_getpid});
    expect_foreign(entry->args);
    join_thread(start_thread(expect_foreign, entry));
    CHECK_EQUAL(ferry_async_test(entry), -EINVAL);
    CHECK_EQUAL(ferry_async_wait(entry, -1), -EINVAL);
    CHECK_EQUAL(ferry_async_wait_all(-1), 0);
    CHECK_EQUAL(collect_entry(submit_entry(entry)), getpid());
    expect_foreign(entry);

    struct blocked_call call;
    block_call(&call);
    CHECK_EQUAL(ferry_async_submit(call.entry), -EINVAL);
    release_call(&call);
    collect_released_call(&call);
}

static void expect_refusal(struct ferry_entry *entry) {
    if (ferry_async_submit(entry) != -EPERM)
        FAIL("call %d is not refused", entry->number);
    CHECK_EQUAL(ferry_async_test(entry), 1);
    CHECK_EQUAL(ferry_async_collect(entry), -EPERM);
}

SOLO_SCENARIO(async_refused_calls) {
    static const int numbers[] = {
        SYS_exit,         SYS_exit_group,     SYS_fork,        SYS_vfork,
        SYS_clone,        SYS_clone3,         SYS_execve,      SYS_execveat,
        SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_sigaltstack, SYS_rt_sigsuspend,
        SYS_pause,        SYS_gettid,         SYS_arch_prctl,  SYS_set_tid_address,
        SYS_rseq,         SYS_prctl,          SYS_seccomp,     SYS_set_robust_list,
        SYS_setuid,       SYS_setfsuid,       SYS_capset,      SYS_sched_setaffinity,
        SYS_unshare,      SYS_setns,          SYS_ptrace,      SYS_landlock_restrict_self};
    for (int i = 0; i < COUNT_OF(numbers); i++)
        expect_refusal(FILL(numbers[i]));

    struct rusage usage;
    struct timespec time = {0};
    sigset_t mask = {0};
    int word = 0;
    expect_refusal(FILL(SYS_close_range, 900, 901, CLOSE_RANGE_UNSHARE));
    CHECK_EQUAL(POST_AND_COLLECT(SYS_close_range, 900, 901), 0);
    expect_refusal(FILL(SYS_getrusage, RUSAGE_THREAD, (long)&usage));
    CHECK_EQUAL(POST_AND_COLLECT(SYS_getrusage, RUSAGE_SELF, (long)&usage), 0);
    expect_refusal(FILL(SYS_ppoll, 0, 0, (long)&time, (long)&mask, 8));
    CHECK_EQUAL(POST_AND_COLLECT(SYS_ppoll, 0, 0, (long)&time), 0);
    expect_refusal(FILL(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, (long)&time));
    CHECK_EQUAL(POST_AND_COLLECT(SYS_clock_gettime, CLOCK_REALTIME, (long)&time), 0);
    expect_refusal(FILL(SYS_futex, (long)&word, FUTEX_LOCK_PI_PRIVATE));
    CHECK_EQUAL(POST_AND_COLLECT(SYS_futex, (long)&word, FUTEX_WAKE_PRIVATE, 1), 0);
}

SOLO_SCENARIO(async_bad_call_harms_no_other) {
    int file = create_records_file("file", 0);
    int ends[2];
    MUST(pipe(ends));
    MUST(close(ends[0]));
    catch_sigpipe();
    const struct {
        struct ferry_entry *entry;
        long result;
    } calls[] = {
        {FILL(SYS_write, file, (long)"one ", 4), 4},
        {FILL(SYS_write, -1, (long)"lost", 4), -EBADF},
        {FILL(SYS_write, file, 8, 4), -EFAULT},
        {FILL(SYS_openat, AT_FDCWD, 8), -EFAULT},
        {FILL(SYS_write, ends[1], (long)"lost", 4), -EPIPE},
        {FILL(-1), -ENOSYS},
        {FILL(100000), -ENOSYS},
        {FILL(SYS_write, file, (long)"two", 3), 3},
    };
    for (int i = 0; i < COUNT_OF(calls); i++)
        submit_entry(calls[i].entry);
    for (int i = 0; i < COUNT_OF(calls); i++)
        CHECK_EQUAL(collect_entry(calls[i].entry), calls[i].result);
    CHECK(strcmp(read_text("file").bytes, "one two") == 0);
}

SOLO_SCENARIO(async_bad_cores) {
    static const char *const lists[] = {"",   "x",  "-1",  "0,",   ",0",
                                        "0-", " 0", "1-0", "1023", "99999999999999999999"};
    for (int i = 0; i < COUNT_OF(lists); i++)
        CHECK_EQUAL(ferry_async_set_cores(lists[i]), -EINVAL);
    CHECK_EQUAL(ferry_async_set_cores(NULL), -EFAULT);
    CHECK_EQUAL(POST_AND_COLLECT(SYS_getpid), getpid());
}

SOLO_SCENARIO(async_bad_variable) {
    struct ferry_entry *entry = NULL;
    CHECK_EQUAL(ferry_async_take(&entry), -EINVAL);
}
