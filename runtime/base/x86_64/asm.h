/* Shorthands for the assembly files. */
#pragma once

/* clang-format off */
#define LABEL(name) .globl name; .hidden name; name:
#define FUNCTION(name) .p2align 4; .type name, @function; LABEL(name) .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name
#define PUSH(reg) push reg; .cfi_adjust_cfa_offset 8; .cfi_rel_offset reg, 0
#define POP(reg) pop reg; .cfi_adjust_cfa_offset -8; .cfi_restore reg
/* clang-format on */
