/* The few instructions that all of the runtime needs. */
#pragma once

/* Not a result: a signal came first. The program makes the call again after its handler. */
#define CALL_RESTART (-512)

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

#define PAGE_BYTES 4096UL
#define ELF_MACHINE EM_X86_64
#define GLIBC_LOADER "/lib64/ld-linux-x86-64.so.2"

/* The kernel leaves the return predictor empty, so each function that a system call returns
 * through costs a misprediction. Hot paths reach their call by inlining and tail calls. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* The other way round that: the predictor of indirect jumps survives. */
#define RETURNS_BY_JUMP __attribute__((function_return("thunk-extern")))

static ALWAYS_INLINE long arch_syscall(long number, long a0, long a1, long a2, long a3, long a4,
                                       long a5) {
    register long r10 __asm__("r10") = a3;
    register long r8 __asm__("r8") = a4;
    register long r9 __asm__("r9") = a5;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a0), "S"(a1), "d"(a2), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* From the test of `*flag` up to and including the call. Both ends are relative to the entry. */
struct call_window {
    int32_t start;
    int32_t end;
};

/* Gives CALL_RESTART if `*flag` is set. A signal handler that sets it must move a thread that is
 * within a window back to its start; the kernel has done half of that for a call it restarts. */
static ALWAYS_INLINE long arch_syscall_unless(void *const *flag, long number, const long *arg) {
    register long r10 __asm__("r10") = arg[3];
    register long r8 __asm__("r8") = arg[4];
    register long r9 __asm__("r9") = arg[5];
    __asm__ volatile("1: cmpq $0, %[flag]\n"
                     "   jne 3f\n"
                     "   syscall\n"
                     "2: jmp 4f\n"
                     "3: mov %[restart], %%rax\n"
                     "4: .pushsection call_windows, \"a\"\n"
                     "5: .long 1b - 5b, 2b - 5b\n"
                     "   .popsection"
                     : "+&a"(number)
                     : [flag] "m"(*flag), [restart] "i"(CALL_RESTART), "D"(arg[0]), "S"(arg[1]),
                       "d"(arg[2]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline void arch_copy(void *to, const void *from, size_t size) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void arch_fill(void *to, int byte, size_t size) {
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

/* Clones a thread that runs `function` and exits. `tid` is both of clone's thread id words. */
long arch_start_thread(long flags, void *stack_top, int *tid, void *thread_pointer,
                       void (*function)(void));

static inline char *arch_thread_pointer(void) {
    char *pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static inline void arch_prefetch_for_writing(const void *address) {
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
}

static inline void arch_relax(void) {
    __asm__ volatile("pause");
}

static inline uint64_t arch_cycles(void) {
    return __builtin_ia32_rdtsc();
}
#endif
