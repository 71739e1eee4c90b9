/*
 * What a probe calls when the budget has run out. A thunk changes no general register, and keeps the
 * vector registers of its name. It is linked into each module, since a lazy binding would not keep them.
 * Each kind has a file, so that a module gets only those that it uses.
 * For a `held` one the budget is not in memory, but on the stack above the return address.
 *
 * The stack may have any alignment. A backtrace ends here: no table describes the probe's stub.
 */
#include "asm.h"

.macro each_vector move, name, bytes, count, is_restoring
.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
.if \n < \count
.if \is_restoring
    \move \n * \bytes(%rsp), %\name\n
.else
    \move %\name\n, \n * \bytes(%rsp)
.endif
.endif
.endr
.endm

#define MASKS_AT (32 * 64)

.macro thunk symbol, is_held, move, name, bytes, count
    .text
FUNCTION(\symbol)
    .cfi_undefined %rip
    push %rbp
    mov %rsp, %rbp
.irp saved, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\saved
.endr
.if \count
    sub $(\count + 1) * \bytes, %rsp
.endif
    and $-\bytes, %rsp
    each_vector \move, \name, \bytes, \count, 0
.if \bytes == 64
.irp n, 0,1,2,3,4,5,6,7
    kmovq %k\n, MASKS_AT + 8 * \n(%rsp)
.endr
.endif
.if \bytes > 16
    vzeroupper
.endif
.if \is_held
    mov 16(%rbp), %edi
    call *ferry_interrupt_expire@GOTPCREL(%rip)
    mov %eax, 16(%rbp)
.else
    mov ferry_interrupt_budget@gottpoff(%rip), %rcx
    mov %fs:(%rcx), %edi
    call *ferry_interrupt_expire@GOTPCREL(%rip)
    mov ferry_interrupt_budget@gottpoff(%rip), %rcx
    mov %eax, %fs:(%rcx)
.endif
.if \bytes == 64
.irp n, 0,1,2,3,4,5,6,7
    kmovq MASKS_AT + 8 * \n(%rsp), %k\n
.endr
.endif
    each_vector \move, \name, \bytes, \count, 1
    lea -72(%rbp), %rsp
.irp saved, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp
    pop %\saved
.endr
    ret
END(\symbol)
.endm

.macro thunks kind, move, name, bytes, count
    thunk ferry_probe_\kind, 0, \move, \name, \bytes, \count
    thunk ferry_probe_held_\kind, 1, \move, \name, \bytes, \count
.endm

    .section .note.GNU-stack, "", @progbits
