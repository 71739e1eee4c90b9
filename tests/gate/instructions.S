#define GETPPID 110
#define FUNCTION(name) .globl name; .type name, @function; name: .cfi_startproc
#define END .cfi_endproc
/* Keeps padding out of a short jump's reach. */
#define NO_ROOM .rept 70; xor %edx, %edx; .endr

    .text
FUNCTION(call_after_long_instruction)
    mov $GETPPID, %eax
    syscall
    ret
END

FUNCTION(call_beside_padding)
    xor %eax, %eax
    mov $GETPPID, %al
    syscall
    ret
    .byte 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
END

/* The only room is padding that runs. Before glibc's signal return it follows a call. */
FUNCTION(call_through_padding)
    NO_ROOM
END
    .byte 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
FUNCTION(call_after_padding)
    xor %eax, %eax
    mov $GETPPID, %al
    syscall
    NO_ROOM
    ret
END

FUNCTION(call_with_no_room)
    NO_ROOM
    xor %eax, %eax
    mov $GETPPID, %al
    syscall
    NO_ROOM
    ret
END

/* No scan can see that entry 1 lands between the long instruction and the call. */
FUNCTION(call_by_jump_table)
    lea 1f(%rip), %rdx
    lea (%rdi,%rdi,4), %rdi
    add %rdi, %rdx
    mov $GETPPID, %esi
    jmp *%rdx
1:  mov $GETPPID, %esi
    mov %esi, %eax
    syscall
    ret
END

FUNCTION(call_after_relative_load)
    mov number(%rip), %eax
    syscall
    ret
END

FUNCTION(number_with_syscall_bytes)
    mov $0x00050f00, %eax
    ret
END

    .globl table_in_code
table_in_code:
    .byte 0x90, 0x0f, 0x05, 0x90

FUNCTION(read_at_known_site)
    mov $0, %eax
    .globl known_site
known_site:
    syscall
    ret
END

#define ARITHMETIC_FLAGS 0x8d5
#define GENERAL rbx, rbp, rdi, rsi, rdx, r8, r9, r10, r12, r13, r14, r15
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
FUNCTION(call_preserves_everything)
    .irp saved, rbx, rbp, r12, r13, r14, r15, rdi, rsi
    push %\saved
    .cfi_adjust_cfa_offset 8
    .endr
    push %rsi
    popfq
    .irp index, VECTORS
    movq $0x100 + \index, %rax
    movq %rax, %xmm\index
    mov %rax, -8 - 8 * \index(%rsp)
    .endr
    .set pattern, 0x1000
    .irp register, GENERAL
    mov $pattern, %\register
    .set pattern, pattern + 1
    .endr
    mov 8(%rsp), %rax
    syscall
    lea -128(%rsp), %rsp
    pushfq
    pop %rax
    lea 128(%rsp), %rsp
    xor (%rsp), %rax
    and $ARITHMETIC_FLAGS, %eax
    .set pattern, 0x1000
    .irp register, GENERAL
    xor $pattern, %\register
    or %\register, %rax
    .set pattern, pattern + 1
    .endr
    .irp index, VECTORS
    movq %xmm\index, %rcx
    mov -8 - 8 * \index(%rsp), %rdx
    xor $0x100 + \index, %rcx
    xor $0x100 + \index, %rdx
    or %rcx, %rax
    or %rdx, %rax
    .endr
    test %rax, %rax
    sete %al
    .irp saved, rsi, rdi, r15, r14, r13, r12, rbp, rbx
    pop %\saved
    .cfi_adjust_cfa_offset -8
    .endr
    ret
END

    .section .rodata
number:
    .long GETPPID

    .section .note.GNU-stack, "", @progbits
