#include "asm.h"

/* x87, SSE, AVX, AVX-512, protection keys and APX. */
#define VECTOR_STATE 0x802e7
#define SUSPENDED_BYTES 56

/* clang-format off */
#define SUSPEND PUSH(%rbp); PUSH(%rbx); PUSH(%r12); PUSH(%r13); PUSH(%r14); PUSH(%r15)
#define RESUME POP(%r15); POP(%r14); POP(%r13); POP(%r12); POP(%rbx); POP(%rbp); ret
#define CHOOSE_VECTORS mov $VECTOR_STATE, %eax; xor %edx, %edx
/* clang-format on */

    .text

FUNCTION(arch_vectors_save)
    CHOOSE_VECTORS
    xsaveopt64 (%rdi)
    ret
END(arch_vectors_save)

FUNCTION(arch_vectors_restore)
    CHOOSE_VECTORS
    xrstor64 (%rdi)
    ret
END(arch_vectors_restore)

FUNCTION(arch_vectors_hand_over)
    CHOOSE_VECTORS
    xsave64 (%rdi)
    fninit
    ldmxcsr first_mxcsr(%rip)
    ret
END(arch_vectors_hand_over)

FUNCTION(arch_switch)
    SUSPEND
    mov %rsp, (%rdi)
    wrfsbase %rdx
    mov %rsi, %rsp
    RESUME
END(arch_switch)

/* As a signal frame, it may lead a debugger to a stack that lies on either side of this one. */
FUNCTION(arch_step_aside)
    .cfi_signal_frame
    SUSPEND
    mov %rsp, (%rdi)
    mov %rdi, %rbx
    .cfi_remember_state
    /* DW_CFA_def_cfa_expression: *rbx + SUSPENDED_BYTES */
    .cfi_escape 0x0f, 5, 0x73, 0, 0x06, 0x23, SUSPENDED_BYTES
    mov %rsi, %rsp
    call *%rdx
    mov (%rbx), %rsp
    .cfi_restore_state
    RESUME
END(arch_step_aside)

    .section .rodata
    .p2align 3
LABEL(arch_nothing_suspended)
    .zero SUSPENDED_BYTES
first_mxcsr:
    .long 0x1f80

    .section .note.GNU-stack, "", @progbits
