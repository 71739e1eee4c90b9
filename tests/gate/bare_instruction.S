/* A system call with no unwind information, which cannot be told from data. */
    .text
    .globl call_without_unwind_information
call_without_unwind_information:
    mov $110, %eax
    syscall
    ret
    .section .note.GNU-stack, "", @progbits
