/* Everything that a thread can keep in the processor, and code that runs with all of it set. */
#pragma once

#define VECTOR_PARTS 0xe7 /* for xsave: x87, SSE, AVX and AVX-512, where the processor has them */
#define GENERAL_OFFSET 4096
#define RED_ZONE_OFFSET (GENERAL_OFFSET + 15 * 8)

#ifndef __ASSEMBLER__

enum general { RAX, RCX, R11, RDI, RSI, RDX, R10, R8, R9, RBX, RBP, R12, R13, R14, R15, GENERALS };

struct machine_state {
    _Alignas(64) unsigned char vectors[GENERAL_OFFSET];
    long general[GENERALS];
    long red_zone[16];
};

/* Each loads the state, does its work, and stores the state back. */
void call_with_state(struct machine_state *state); /* a `syscall` instruction */
void spin_with_state(struct machine_state *state); /* until the thread's signals_here is not 0 */

#endif
