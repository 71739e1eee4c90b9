/* What a system call instruction leaves alone. */
#include "cases.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static volatile sig_atomic_t handled;

static void check_preservation(long round) {
    /* Some that pass through, some that the gate handles, and every mix of arithmetic flags. */
    static const long numbers[] = {SYS_getppid, SYS_rt_sigaction, SYS_munmap, SYS_write,
                                   SYS_execve};
    CHECK(call_preserves_everything(numbers[round % COUNT_OF(numbers)], round & 0x8d5));
}

CASE(registers_survive) {
    for (long round = 0; round < 4L * MANY; round++)
        check_preservation(round);
}

static void clobber_vectors(int signal, siginfo_t *info, void *context) {
    __asm__ volatile("pcmpeqd %%xmm0, %%xmm0; pcmpeqd %%xmm9, %%xmm9" : : : "xmm0", "xmm9");
    handled++;
}

CASE(registers_survive_signals) {
    handle(SIGALRM, clobber_vectors, SA_RESTART);
    start_storm(SIGALRM);
    for (long round = 0; handled < 4 * MANY; round++)
        check_preservation(round);
    stop_storm();
}

static void call_on_small_stack(void) {
    for (int i = 0; i < MANY; i++)
        CHECK_EQUAL(write(-1, "", 1), -1);
}

CASE(small_stack_is_enough) {
    enum { PAGE = 4096, STACK = 1024 };
    ucontext_t caller;
    ucontext_t coroutine;
    char *pages = mmap(NULL, 2L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(mprotect(pages, PAGE, PROT_NONE));
    call_on_small_stack(); /* binds the symbols, which takes much more */
    MUST(getcontext(&coroutine));
    coroutine.uc_stack = (stack_t){.ss_sp = pages + PAGE, .ss_size = STACK};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, call_on_small_stack, 0);
    MUST(swapcontext(&caller, &coroutine));
}
