#include "context.h"

#include "patch.h"

#define LOW_FLAGS 0xd5
#define OVERFLOW_FLAG 0x800
#define LEGACY_STATE_BYTES 512
#define EXTENDED_STATE_NOTE 464 /* where struct _fpx_sw_bytes lies in the legacy state */

static bool pc_within(const struct signal_frame *frame, const char *start, const char *end) {
    return FRAME_PC(frame) >= (greg_t)start && FRAME_PC(frame) < (greg_t)end;
}

size_t signal_frame_size(const struct signal_frame *frame) {
    const char *state = (const char *)frame->machine.fpregs;
    const struct _fpx_sw_bytes *note = (const void *)(state + EXTENDED_STATE_NOTE);
    size_t size = note->magic1 == FP_XSTATE_MAGIC1 ? note->extended_size : LEGACY_STATE_BYTES;
    return state - (const char *)frame + size;
}

struct signal_frame *signal_frame_copy(char *top, const struct signal_frame *frame) {
    size_t size = signal_frame_size(frame);
    char *start = top - size;
    start -= (uintptr_t)(start - (const char *)frame) % SIGNAL_FRAME_ALIGNMENT;
    if (!guarded_copy(start, frame, size))
        return NULL;
    struct signal_frame *copy = (struct signal_frame *)start;
    copy->machine.fpregs = (fpregset_t)((char *)frame->machine.fpregs + (start - (char *)frame));
    return copy;
}

static char *program_stack(const struct gate_frame *frame) {
    return (char *)(frame + 1) + RED_ZONE;
}

struct signal_frame *signal_frame_returning(struct gate_frame *frame) {
    return SIGNAL_FRAME_OF(program_stack(frame));
}

bool context_is_in_gate(const struct signal_frame *frame) {
    return in_gate || pc_within(frame, gate_saving, gate_restoring);
}

static const struct call_window *window_of(const struct signal_frame *frame) {
    extern const struct call_window __start_call_windows[], __stop_call_windows[];
    for (const struct call_window *window = __start_call_windows; window < __stop_call_windows;
         window++)
        if (pc_within(frame, (const char *)window + window->start,
                      (const char *)window + window->end))
            return window;
    return NULL;
}

void context_abandon_call(struct signal_frame *frame) {
    const struct call_window *window = window_of(frame);
    if (window)
        FRAME_PC(frame) = (greg_t)window + window->start;
}

bool context_cancel_call(struct signal_frame *frame, bool was_refused) {
    const struct call_window *window = window_of(frame);
    if (window)
        FRAME_PC(frame) = (greg_t)window + window->end;
    if (window || was_refused)
        frame->machine.gregs[REG_RAX] = CALL_RESTART;
    /* The instruction leaves its return address there. */
    return window && frame->machine.gregs[REG_RCX] == FRAME_PC(frame);
}

bool context_recover(struct signal_frame *frame) {
    if (pc_within(frame, guarded_copy_start, guarded_copy_end)) {
        FRAME_PC(frame) = (greg_t)guarded_copy_fault;
        return true;
    }
    if (frame->info.si_code != SI_KERNEL)
        return false;
    const char *detour = patch_detour((const char *)FRAME_PC(frame), true);
    if (detour) {
        COUNT(trapped_calls);
        FRAME_PC(frame) = (greg_t)detour;
    }
    return detour;
}

void context_avoid_trap(struct signal_frame *frame) {
    const char *detour = patch_detour((const char *)FRAME_PC(frame), false);
    if (detour)
        FRAME_PC(frame) = (greg_t)detour;
}

static void take_gate_frame(struct signal_frame *frame, const struct gate_frame *gate) {
    static const int argument_registers[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    greg_t *registers = frame->machine.gregs;
    for (size_t i = 0; i < LENGTH(argument_registers); i++)
        registers[argument_registers[i]] = gate->call.arg[i];
    registers[REG_RAX] = gate->result;
    registers[REG_RCX] = (greg_t)gate->resume;
    registers[REG_EFL] &= ~(LOW_FLAGS | OVERFLOW_FLAG);
    registers[REG_EFL] |= (gate->low_flags & LOW_FLAGS) | (gate->overflow ? OVERFLOW_FLAG : 0);
    registers[REG_R11] = registers[REG_EFL];
    registers[REG_RIP] = (greg_t)gate->next;
    registers[REG_RSP] = (greg_t)program_stack(gate);
}

void context_take_registers(struct signal_frame *frame, const struct left_gate *registers) {
    frame->machine.gregs[REG_RBX] = registers->rbx;
    frame->machine.gregs[REG_RBP] = registers->rbp;
    frame->machine.gregs[REG_R12] = registers->r12;
    frame->machine.gregs[REG_R13] = registers->r13;
    frame->machine.gregs[REG_R14] = registers->r14;
    frame->machine.gregs[REG_R15] = registers->r15;
    take_gate_frame(frame, &registers->frame);
}

void context_show_program(struct signal_frame *frame) {
    if (pc_within(frame, gate_entry, gate_saving))
        FRAME_PC(frame) = frame->machine.gregs[REG_R11];
    else if (pc_within(frame, gate_restoring, gate_jump))
        take_gate_frame(frame, (const struct gate_frame *)FRAME_SP(frame));
    else if (FRAME_PC(frame) == (greg_t)gate_jump)
        FRAME_PC(frame) = frame->machine.gregs[REG_RCX];
    FRAME_PC(frame) = (greg_t)patch_origin((const char *)FRAME_PC(frame));
    /* For these the kernel repeats the address, and handlers compare the two. */
    int signal = frame->info.si_signo;
    if ((signal == SIGSYS || signal == SIGILL) && frame->info.si_code > 0)
        frame->info.si_addr = (void *)FRAME_PC(frame);
}
