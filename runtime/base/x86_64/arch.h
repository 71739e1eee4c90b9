/* The few instructions that all of the runtime needs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PAGE_BYTES 4096UL
#define ELF_MACHINE EM_X86_64
#define GLIBC_LOADER "/lib64/ld-linux-x86-64.so.2"

static inline long arch_syscall(long number, long a0, long a1, long a2, long a3, long a4, long a5) {
    register long r10 __asm__("r10") = a3;
    register long r8 __asm__("r8") = a4;
    register long r9 __asm__("r9") = a5;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a0), "S"(a1), "d"(a2), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline void arch_copy(void *to, const void *from, size_t size) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void arch_fill(void *to, int byte, size_t size) {
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

static inline void arch_pause(void) {
    __builtin_ia32_pause();
}

/* Clones a thread that runs `function` and exits. `tid` is both of clone's thread id words. */
long arch_start_thread(long flags, void *stack_top, int *tid, void *thread_pointer,
                       void (*function)(void));

static inline char *arch_thread_pointer(void) {
    char *pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static inline uint64_t arch_cycles(void) {
    return __builtin_ia32_rdtsc();
}
