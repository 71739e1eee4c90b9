#include "control/host.h"

#include "base/sys.h"
#include "base/text.h"
#include "control/added_calls.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

long host_crossing_ns(void) {
    enum { ROUNDS = 4, CALLS = 32 };
    long fastest = LONG_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        long start = monotonic_ns();
        for (int i = 0; i < CALLS; i++)
            SYS(getpid);
        long each = (monotonic_ns() - start) / (CALLS + 1);
        fastest = SMALLER(fastest, each);
    }
    return fastest;
}

bool host_has_seccomp_filter(void) {
    /* Prefer the calls that the loader has just made: a filter may kill on prctl. */
    char *status = pages_map(PAGE_BYTES);
    if (!status)
        return true;
    const char *mode = NULL;
    if (read_small_file("/proc/thread-self/status", status, PAGE_BYTES) > 0)
        mode = text_find(status, "\nSeccomp:\t");
    bool has_filter = mode ? *mode != '0' : SYS(prctl, PR_GET_SECCOMP) != 0;
    pages_unmap(status, PAGE_BYTES);
    return has_filter;
}

bool host_allows_rewriting(void) {
    void *page = pages_map(PAGE_BYTES);
    if (!page)
        return false;
    long result = SYS(mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC);
    pages_unmap(page, PAGE_BYTES);
    return result == 0;
}

bool host_confines_process(void) {
    char label[128];
    return read_small_file("/proc/thread-self/attr/current", label, sizeof label) > 0 &&
           !text_after(label, "unconfined") && !text_find(label, ":unconfined_") &&
           !text_equal(label, "kernel");
}

long host_number(const char *path, long otherwise) {
    char text[24];
    uint64_t number = 0;
    if (read_small_file(path, text, sizeof text) <= 0)
        return otherwise;
    text_number(text, &number);
    return (long)number;
}

bool host_has_low_water_mark(void) {
    return host_number("/proc/sys/net/ipv4/tcp_notsent_lowat", INT_MAX) < INT_MAX;
}

/* With these arguments each call fails at once or does nothing, unless a filter answers. */
static bool calls_pass(const short *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool maps = numbers[i] == SYS_mprotect || numbers[i] == SYS_mmap;
        /* Ferry may write and create files, but none with a mode that RestrictSUIDSGID refuses. */
        long mode = numbers[i] == SYS_openat ? 0666 : -1;
        long result = sys6(numbers[i], -1, 0, maps ? PROT_READ : -1, mode, 0, 0);
        if (result == -EPERM || result == -ENOSYS || result == -EACCES)
            return false;
    }
    return true;
}

static bool carriers_calls_pass(const void *unused) {
    (void)unused;
    static const short added[] = {FERRY_CARRIER_CALLS};
    return calls_pass(added, LENGTH(added));
}

static bool added_calls_pass(const void *unused) {
    (void)unused;
    static const short added[] = {FERRY_ADDED_CALLS};
    if (!calls_pass(added, LENGTH(added)))
        return false;
    host_allows_rewriting();
    return true;
}

/* With no exit signal, the child is invisible to the program's SIGCHLD handler and waits. */
static bool passes_in_child(bool (*trial)(const void *), const void *argument) {
    /* The child would be the first process of a new namespace, which ends with it. */
    bool can_tell = same_file("/proc/self", "/proc/self");
    if (can_tell && !same_file("/proc/self/ns/pid", "/proc/self/ns/pid_for_children"))
        return false;
    long child = SYS(clone, 0, 0, 0, 0, 0);
    if (child == 0) {
        const struct rlimit no_core = {0, 0};
        const uint64_t all = ~UINT64_C(0);
        thread_counters = &unread_counters;
        SYS(rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
        SYS(prlimit64, 0, RLIMIT_CORE, &no_core, NULL);
        SYS(exit_group, trial(argument) ? 0 : 1);
        __builtin_trap();
    }
    int status = -1;
    while (child > 0 && SYS(wait4, child, &status, __WALL, NULL) == -EINTR)
        continue;
    return status == 0;
}

bool host_filter_allows_ferry(void) {
    return !host_has_seccomp_filter() || passes_in_child(added_calls_pass, NULL);
}

bool host_filter_allows_threads(void) {
    return passes_in_child(carriers_calls_pass, NULL);
}

/* A program that is started under the filter will try it in a child of its own. */
static bool passes_under_filter(const void *filter) {
    return !SYS(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) && added_calls_pass(NULL) &&
           host_allows_rewriting() && passes_in_child(added_calls_pass, NULL);
}

bool host_filter_would_allow_ferry(const void *filter) {
    return passes_in_child(passes_under_filter, filter);
}
