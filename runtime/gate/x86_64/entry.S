#include "arch.h"
#include "asm.h"
#include "frame.h"

#define RESULT 56
#define NEXT 64
#define RAW 72
#define FLAGS 80
#define BELOW (RED_ZONE + GATE_FRAME_BYTES)

    .text

/*
 * Stands in for a syscall instruction. On entry r11 points at the trampoline's raw call. Like the
 * instruction, it changes rax, rcx and r11 and nothing else: no arithmetic flag, no vector register, and no
 * byte of the red zone. To an unwinder it looks like a function called from the site.
 *
 * A signal in [entry, saving) or from restoring on is shown the program's state at once (context.c).
 * One in between is parked, and found by the test just before restoring.
 */
FUNCTION(gate_entry)
    .cfi_def_cfa %rsp, 0
    /* DW_CFA_expression: the return address is at r11 + the offset below. */
    .cfi_escape 0x10, 16, 2, 0x7b, TRAMPOLINE_RESUME - TRAMPOLINE_RAW
    mov TRAMPOLINE_RESUME - TRAMPOLINE_RAW(%r11), %rcx
    .cfi_register %rip, %rcx
LABEL(gate_saving)
    lea -RED_ZONE(%rsp), %rsp
    .cfi_adjust_cfa_offset RED_ZONE
    push %rcx
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rip, 0
    lea -32(%rsp), %rsp
    .cfi_adjust_cfa_offset 32
    PUSH(%r9)
    PUSH(%r8)
    PUSH(%r10)
    PUSH(%rdx)
    PUSH(%rsi)
    PUSH(%rdi)
    PUSH(%rax)
    lahf
    seto %al
    mov %eax, FLAGS(%rsp)
    mov %r11, RAW(%rsp)
    mov %rcx, NEXT(%rsp)
    mov %rsp, %rdi
    PUSH(%rbp)
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    and $-16, %rsp
    cld
    mov in_gate@gottpoff(%rip), %rax
    movb $1, %fs:(%rax)
    call gate_dispatch
    mov %rbp, %rsp
    .cfi_def_cfa_register %rsp
    POP(%rbp)
    cmp $CALL_RESTART, %rax
    jne 1f
    mov RAW(%rsp), %rcx
    sub $TRAMPOLINE_RAW - TRAMPOLINE_ENTRY, %rcx
    mov %rcx, NEXT(%rsp)
    mov (%rsp), %rax
1:  mov %rax, RESULT(%rsp)
    mov in_gate@gottpoff(%rip), %rax
    mov parking@gottpoff(%rip), %rcx
    movb $0, %fs:(%rax)
    cmpq $0, %fs:(%rcx)
LABEL(gate_restoring)
    jne gate_replay
    mov 8(%rsp), %rdi
    mov 16(%rsp), %rsi
    mov 24(%rsp), %rdx
    mov 32(%rsp), %r10
    mov 40(%rsp), %r8
    mov 48(%rsp), %r9
    /* The addition overflows just if OF was set, and sahf does the rest. */
    mov FLAGS(%rsp), %eax
    add $0x7f, %al
    sahf
    mov RESULT(%rsp), %rax
    mov NEXT(%rsp), %rcx
    lea BELOW(%rsp), %rsp
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rcx
LABEL(gate_jump)
    jmp *%rcx
END(gate_entry)

/* Completes the program's registers below the frame, as struct left_gate. Does not return. */
FUNCTION(gate_replay)
    .cfi_undefined %rip
    push %rbx
    push %rbp
    push %r12
    push %r13
    push %r14
    push %r15
    mov %rsp, %rdi
    and $-16, %rsp
    call signal_replay
END(gate_replay)

/* A child may come back on another stack, or overwrite this one, so the way back is kept in
 * thread-local storage, which it shares or has a copy of. */
FUNCTION(gate_clone)
    .cfi_undefined %rip
    syscall
    mov thread_mode@gottpoff(%rip), %r11
    movb $BACK_FROM_CLONE, %fs:(%r11)
    mov clone_raw@gottpoff(%rip), %r11
    mov %fs:(%r11), %r11
    jmp gate_entry
END(gate_clone)

/* void context_resume(const greg_t *registers): unlike rt_sigreturn, leaves the signal mask, the
 * alternate stack and the floating-point state as the kernel set them up for a handler. */
#define REGISTER(index) (8 * (index))(%rdi)
FUNCTION(context_resume)
    .cfi_undefined %rip
    mov %ss, %eax
    push %rax
    push REGISTER(15) /* rsp */
    push REGISTER(17) /* flags */
    mov %cs, %eax
    push %rax
    push REGISTER(16) /* rip */
    mov REGISTER(0), %r8
    mov REGISTER(1), %r9
    mov REGISTER(2), %r10
    mov REGISTER(3), %r11
    mov REGISTER(4), %r12
    mov REGISTER(5), %r13
    mov REGISTER(6), %r14
    mov REGISTER(7), %r15
    mov REGISTER(9), %rsi
    mov REGISTER(10), %rbp
    mov REGISTER(11), %rbx
    mov REGISTER(12), %rdx
    mov REGISTER(13), %rax
    mov REGISTER(14), %rcx
    mov REGISTER(8), %rdi
    iretq
END(context_resume)

/* void context_enter_handler(frame, handler, signal, info, mask): as the kernel would. The mask
 * changes only on the handler's stack, where another signal may follow at once. */
FUNCTION(context_enter_handler)
    mov %rdi, %rsp
    mov %r8, -8(%rsp)
    mov %rsi, %r12
    mov %edx, %r13d
    mov %rcx, %r14
    mov $2, %edi /* SIG_SETMASK */
    lea -8(%rsp), %rsi
    xor %edx, %edx
    mov $8, %r10d
    mov $14, %eax /* rt_sigprocmask */
    syscall
    mov %r13d, %edi
    mov %r14, %rsi
    lea 8(%rsp), %rdx
    xor %eax, %eax
    jmp *%r12
END(context_enter_handler)

/* Returns from a signal that Ferry handled itself. Unwinders know it by these very bytes. */
    .p2align 4
    nop
LABEL(context_return)
    movq $15, %rax /* rt_sigreturn */
    syscall

    .section .note.GNU-stack, "", @progbits
