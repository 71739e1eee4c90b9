#include "asm.h"

#define SHORT_COPY_BYTES 128

    .text

/* A fault in [start, end) moves the thread to fault. Short copies avoid the start-up of rep. */
FUNCTION(guarded_copy)
LABEL(guarded_copy_start)
    lea -8(%rdx), %rcx
    cmp $8, %rcx
    ja 1f
    mov (%rsi), %rax
    mov (%rsi,%rcx), %rdx
    mov %rax, (%rdi)
    mov %rdx, (%rdi,%rcx)
    jmp 3f
1:  cmp $SHORT_COPY_BYTES - 8, %rcx
    ja 5f
4:  mov (%rsi,%rcx), %rax
    mov %rax, (%rdi,%rcx)
    sub $8, %rcx
    ja 4b
    mov (%rsi), %rax
    mov %rax, (%rdi)
    jmp 3f
5:  cmp $4, %rdx
    jne 2f
    mov (%rsi), %eax
    mov %eax, (%rdi)
    jmp 3f
2:  mov %rdx, %rcx
    rep movsb
LABEL(guarded_copy_end)
3:  mov $1, %eax
    ret
LABEL(guarded_copy_fault)
    xor %eax, %eax
    ret
END(guarded_copy)

/* rdi: function, rsi: its argument, rdx: the top of a zeroed, page-aligned stack.
 * Saves x87, SSE, AVX and AVX-512 state, which all lies in the first 4 KiB of an XSAVE area. */
#define VECTOR_STATE 0xe7
#define OSXSAVE_BIT 27
FUNCTION(arch_call_saving_vectors)
    PUSH(%rbp)
    PUSH(%rbx)
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    lea -4096(%rdx), %rsp
    mov $1, %eax
    cpuid
    mov %ecx, %ebx
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    fxsave64 (%rsp)
    bt $OSXSAVE_BIT, %ebx
    jnc 1f
    xsave64 (%rsp)
1:  xchg %rdi, %rsi
    call *%rsi
    fxrstor64 (%rsp)
    bt $OSXSAVE_BIT, %ebx
    jnc 2f
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
2:  mov %rbp, %rsp
    .cfi_def_cfa_register %rsp
    POP(%rbx)
    POP(%rbp)
    ret
END(arch_call_saving_vectors)

/* long arch_start_thread(flags, stack_top, tid, thread_pointer, function) */
FUNCTION(arch_start_thread)
    mov %r8, %r9
    mov %rcx, %r8
    mov %rdx, %r10
    mov $56, %eax /* clone */
    syscall
    test %rax, %rax
    jz 1f
    ret
    .cfi_undefined %rip
1:  xor %ebp, %ebp
    call *%r9
    xor %edi, %edi
    mov $60, %eax /* exit */
    syscall
END(arch_start_thread)

/* The compiler's name for what ends a function with RETURNS_BY_JUMP. */
FUNCTION(__x86_return_thunk)
    pop %rcx
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rcx
    jmp *%rcx
END(__x86_return_thunk)

    .section .note.GNU-stack, "", @progbits
