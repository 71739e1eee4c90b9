/* Signal actions and masks look and work as the program set them. */
#include "cases.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int handled;
static sigset_t mask_in_handler;
static sigjmp_buf escape;

static bool is_blocked(int signal) {
    sigset_t mask;
    MUST(sigprocmask(SIG_BLOCK, NULL, &mask));
    return sigismember(&mask, signal);
}

static void block(int how, int signal) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    MUST(sigprocmask(how, &set, NULL));
}

static void note_mask(int signal, siginfo_t *info, void *context) {
    sigprocmask(SIG_BLOCK, NULL, &mask_in_handler);
    handled++;
}

CASE(actions_read_back) {
    struct sigaction action = {.sa_sigaction = note_mask, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    struct sigaction seen;
    MUST(sigaction(SIGSEGV, NULL, &seen));
    CHECK(seen.sa_handler == SIG_DFL && !seen.sa_flags);
    sigaddset(&action.sa_mask, SIGBUS);
    MUST(sigaction(SIGUSR1, &action, NULL));
    MUST(sigaction(SIGUSR1, NULL, &seen));
    CHECK(seen.sa_sigaction == note_mask && (seen.sa_flags & SA_RESETHAND));
    CHECK(sigismember(&seen.sa_mask, SIGBUS) && !sigismember(&seen.sa_mask, SIGTERM));
    raise(SIGUSR1);
    CHECK(sigismember(&mask_in_handler, SIGBUS) && sigismember(&mask_in_handler, SIGUSR1));
    CHECK(!sigismember(&mask_in_handler, SIGTERM) && !is_blocked(SIGBUS));
    MUST(sigaction(SIGUSR1, NULL, &seen));
    CHECK(seen.sa_handler == SIG_DFL);
    CHECK_FAILS(sigaction(SIGKILL, &action, NULL), EINVAL);
}

CASE(handler_runs_under_mask_of_wait) {
    sigset_t during;
    handle(SIGUSR1, note_mask, 0);
    handle(SIGUSR2, note_mask, 0);
    block(SIG_BLOCK, SIGUSR1);
    block(SIG_BLOCK, SIGUSR2);
    block(SIG_BLOCK, SIGHUP);
    raise(SIGUSR1);
    raise(SIGUSR2);
    sigemptyset(&during);
    sigaddset(&during, SIGTERM);
    CHECK_FAILS(sigsuspend(&during), EINTR);
    CHECK_EQUAL(handled, 2);
    CHECK(sigismember(&mask_in_handler, SIGTERM) && !sigismember(&mask_in_handler, SIGHUP));
    CHECK(is_blocked(SIGHUP) && is_blocked(SIGUSR1) && !is_blocked(SIGTERM));
}

CASE(sent_fault_signal_waits_while_blocked) {
    sigset_t pending;
    handle(SIGSEGV, note_mask, 0);
    block(SIG_BLOCK, SIGSEGV);
    raise(SIGSEGV);
    MUST(sigpending(&pending));
    CHECK(!handled && sigismember(&pending, SIGSEGV) && is_blocked(SIGSEGV));
    block(SIG_UNBLOCK, SIGSEGV);
    CHECK_EQUAL(handled, 1);
}

static void allow_access(int signal, siginfo_t *info, void *context) {
    mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE);
    handled++;
}

CASE(faults_reach_handler_unless_blocked) {
    volatile char *page = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int status = 0;
    handle(SIGSEGV, allow_access, 0);
    page[0] = 1;
    CHECK_EQUAL(handled, 1);
    if (MUST(fork()) == 0) {
        block(SIG_BLOCK, SIGSEGV);
        page[4096] = 1;
        _exit(0);
    }
    MUST(wait(&status));
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

static char alternate[256 * 1024];

static void check_on_alternate_stack(int signal, siginfo_t *info, void *context) {
    CHECK_BETWEEN(__builtin_frame_address(0), alternate, alternate + sizeof alternate);
    getppid();
    handled++;
}

CASE(handlers_use_alternate_stack) {
    MUST(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL));
    handle(SIGALRM, check_on_alternate_stack, SA_ONSTACK);
    start_storm(SIGALRM);
    while (handled < MANY)
        getppid();
    stop_storm();
}

static void jump_out(int signal, siginfo_t *info, void *context) {
    handled++;
    siglongjmp(escape, 1);
}

CASE(handlers_jump_out) {
    handle(SIGALRM, jump_out, 0);
    if (!sigsetjmp(escape, 1))
        start_storm(SIGALRM);
    while (handled < MANY)
        signal(SIGUSR1, SIG_IGN);
    signal(SIGALRM, SIG_IGN);
    stop_storm();
}

static long descend(long depth) {
    volatile char frame[40];
    frame[0] = (char)getppid();
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

CASE(stack_overflow_reaches_handler) {
    MUST(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL));
    handle(SIGSEGV, jump_out, SA_ONSTACK);
    if (!sigsetjmp(escape, 1))
        descend(0);
    CHECK_EQUAL(handled, 1);
}

static void check_sequence(int signal, siginfo_t *info, void *context) {
    CHECK_EQUAL(info->si_value.sival_int, handled++);
}

static void *call_until_done(void *unused) {
    while (handled < MANY)
        getppid();
    return NULL;
}

CASE(queued_signals_keep_their_order) {
    pthread_t thread;
    handle(SIGRTMIN, check_sequence, 0);
    CHECK(!pthread_create(&thread, NULL, call_until_done, NULL));
    for (int i = 0; i < MANY; i++) {
        while (i - handled > 3)
            sched_yield();
        CHECK(!pthread_sigqueue(thread, SIGRTMIN, (union sigval){.sival_int = i}));
    }
    CHECK(!pthread_join(thread, NULL));
}
