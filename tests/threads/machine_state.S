#include "machine_state.h"

#define ALL_BUT_RAX rcx, r11, rdi, rsi, rdx, r10, r8, r9, rbx, rbp, r12, r13, r14, r15

.macro vectors instruction, place
    mov $VECTOR_PARTS, %eax
    xor %edx, %edx
    \instruction \place
.endm

.macro copy_red_zone from, to
    lea \from, %rsi
    lea \to, %rdi
    mov $16, %ecx
    rep movsq
.endm

.macro load_state name
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    .irp saved, rbx, rbp, r12, r13, r14, r15, rdi, rdi
    push %\saved
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rdi, %rbx
    stmxcsr 8(%rsp)
    fnstcw 12(%rsp)
    vectors xrstor, (%rbx)
    copy_red_zone RED_ZONE_OFFSET(%rbx), -128(%rsp)
    mov %rbx, %rax
    .set offset, GENERAL_OFFSET
    .irp register, ALL_BUT_RAX
    .set offset, offset + 8
    mov offset(%rax), %\register
    .endr
    mov GENERAL_OFFSET(%rax), %rax
.endm

.macro store_state
    xchg %rax, (%rsp)
    .set offset, GENERAL_OFFSET
    .irp register, ALL_BUT_RAX
    .set offset, offset + 8
    mov %\register, offset(%rax)
    .endr
    mov %rax, %rbx
    mov (%rsp), %rax
    mov %rax, GENERAL_OFFSET(%rbx)
    copy_red_zone -128(%rsp), RED_ZONE_OFFSET(%rbx)
    vectors xsave, (%rbx)
    ldmxcsr 8(%rsp)
    fldcw 12(%rsp)
    .irp saved, rdi, rdi, r15, r14, r13, r12, rbp, rbx
    pop %\saved
    .cfi_adjust_cfa_offset -8
    .endr
    ret
    .cfi_endproc
.endm

    .text
load_state call_with_state
    syscall
store_state

load_state spin_with_state
1:  cmpl $0, %fs:signals_here@tpoff
    je 1b
store_state

    .section .note.GNU-stack, "", @progbits
