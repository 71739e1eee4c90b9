/* Faults, which the kernel reports to whichever kernel thread runs the instruction. */
#include "steps.h"

#include <setjmp.h>
#include <sys/mman.h>

#define THREADS 4
#define ROUNDS 20
#define PAGE 4096

static _Thread_local sigjmp_buf way_out;
static _Thread_local siginfo_t fault;

static void jump_out(int, siginfo_t *info, void *) {
    fault = *info;
    siglongjmp(way_out, 1);
}

static void expect_fault(void (*cause)(void), int number, int code) {
    if (!sigsetjmp(way_out, true)) {
        nap();
        cause();
        FAIL("there was no signal %d", number);
    }
    CHECK_EQUAL(fault.si_signo, number);
    CHECK_EQUAL(fault.si_code, code);
}

static void write_nowhere(void) {
    *(volatile int *)bad_pointer = 1;
}

static void divide_by_zero(void) {
    __asm__ volatile("xor %%ecx, %%ecx; div %%ecx" : : : "eax", "ecx", "edx");
}

static void hit_breakpoint(void) {
    __asm__ volatile("int3");
}

static void run_bad_instruction(void) {
    __asm__ volatile("ud2");
}

static void cause_each_fault(int) {
    for (int round = 0; round < ROUNDS; round++) {
        expect_fault(write_nowhere, SIGSEGV, SEGV_MAPERR);
        CHECK(fault.si_addr == bad_pointer);
        expect_fault(divide_by_zero, SIGFPE, FPE_INTDIV);
        expect_fault(hit_breakpoint, SIGTRAP, SI_KERNEL);
        expect_fault(run_bad_instruction, SIGILL, ILL_ILLOPN);
    }
}

SOLO_SCENARIO(handlers_jump_out_of_faults) {
    static const int numbers[] = {SIGSEGV, SIGFPE, SIGTRAP, SIGILL};
    for (int i = 0; i < COUNT_OF(numbers); i++)
        set_handler(numbers[i], jump_out, 0);
    run_threads(THREADS, cause_each_fault);
}

static void open_page(int, siginfo_t *info, void *) {
    signals_here++;
    MUST(mprotect(info->si_addr, PAGE, PROT_READ | PROT_WRITE));
}

/* As a garbage collector's write barrier does. A breakpoint, unlike a fault, is not run again. */
static void fault_and_go_on(int) {
    volatile char *page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int round = 1; round <= ROUNDS; round++) {
        MUST(mprotect((char *)page, PAGE, PROT_READ));
        nap();
        ++*page;
        nap();
        hit_breakpoint();
        CHECK_EQUAL(*page, round);
        CHECK_EQUAL(signals_here, 2 * round);
    }
}

SOLO_SCENARIO(handlers_return_to_faults) {
    set_handler(SIGSEGV, open_page, 0);
    count_signal(SIGTRAP, 0);
    run_threads(THREADS, fault_and_go_on);
}

static void overflow_stack(void) {
    __asm__ volatile("1: push %rax; jmp 1b");
}

static void overflow_repeatedly(int) {
    use_signal_stack();
    for (int round = 0; round < ROUNDS; round++)
        expect_fault(overflow_stack, SIGSEGV, SEGV_ACCERR);
}

SOLO_SCENARIO(stack_overflow_reaches_its_handler) {
    set_handler(SIGSEGV, jump_out, SA_ONSTACK);
    run_threads(THREADS, overflow_repeatedly);
}

static void (*const fatal_causes[])(void) = {write_nowhere, divide_by_zero, overflow_stack};
static int fatal_cause;

static void sleep_and_crash(int) {
    pause_ms(1);
    fatal_causes[fatal_cause]();
}

static void crash(struct stage *stage) {
    fatal_cause = stage->variant;
    run_threads(1, sleep_and_crash);
}

SCENARIO(bad_write_is_fatal, crash, stand_by, .in_child = true, .killed_by = SIGSEGV)
SCENARIO(division_is_fatal, crash, stand_by, .variant = 1, .in_child = true, .killed_by = SIGFPE)
SCENARIO(overflow_is_fatal, crash, stand_by, .variant = 2, .in_child = true, .killed_by = SIGSEGV)
