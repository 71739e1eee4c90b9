/* Reads the part of DWARF's call frame information that compilers use for ordinary functions. */
#include "frames.h"

#include "base/functions.h"

#include <dwarf.h>

enum { RDI = 5, RBP = 6, RSP = 7, RETURN_ADDRESS = 16 };

#define DATA_ALIGNMENT (-8)
#define MOST_REMEMBERED 8
#define OPERAND_MASK 0x3f

struct row {
    uint64_t anchor; /* the register that `size` counts from */
    int64_t size;
    int64_t saved_base;
    uint64_t return_register; /* RETURN_ADDRESS while it is on the stack */
};

struct machine {
    const uint8_t *at;
    uint64_t distance; /* to the address that is asked for; negative once past it */
    struct row row;
    struct row remembered[MOST_REMEMBERED];
    unsigned depth;
};

static uint64_t take_fixed(struct machine *machine, size_t size) {
    uint64_t value = 0;
    arch_copy(&value, machine->at, size);
    machine->at += size;
    return value;
}

static uint64_t take_number(struct machine *machine) {
    uint64_t value = 0;
    for (unsigned shift = 0, more = 1; more; shift += 7) {
        more = *machine->at >> 7;
        value |= (uint64_t)(*machine->at++ & 0x7f) << shift % 64;
    }
    return value;
}

static void skip_block(struct machine *machine) {
    uint64_t length = take_number(machine);
    machine->at += length;
}

static void set_saved(struct machine *machine, uint64_t number, uint64_t slots) {
    if (number == RBP)
        machine->row.saved_base = (int64_t)slots * DATA_ALIGNMENT;
    if (number == RETURN_ADDRESS)
        machine->row.return_register = slots <= 1 ? RETURN_ADDRESS : 0;
}

static void set_register(struct machine *machine, uint64_t number, uint64_t holder) {
    if (number == RETURN_ADDRESS)
        machine->row.return_register = holder;
}

/* False for an instruction that is not understood. */
static bool execute(struct machine *machine) {
    struct row *row = &machine->row;
    unsigned code = *machine->at++;
    uint64_t operand = code & OPERAND_MASK;
    switch (code > OPERAND_MASK ? code - operand : code) {
    case DW_CFA_advance_loc:
        machine->distance -= operand;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->distance -=
            take_fixed(machine, code == DW_CFA_advance_loc4 ? 4 : code - DW_CFA_advance_loc1 + 1);
        return true;
    case DW_CFA_offset:
        set_saved(machine, operand, take_number(machine));
        return true;
    case DW_CFA_restore:
        set_saved(machine, operand, 0);
        return true;
    case DW_CFA_undefined:
        set_register(machine, take_number(machine), 0);
        return true;
    case DW_CFA_register:
        operand = take_number(machine);
        set_register(machine, operand, take_number(machine));
        return true;
    case DW_CFA_def_cfa:
        row->anchor = take_number(machine);
        row->size = (int64_t)take_number(machine);
        return true;
    case DW_CFA_def_cfa_register:
        row->anchor = take_number(machine);
        return true;
    case DW_CFA_def_cfa_offset:
        row->size = (int64_t)take_number(machine);
        return true;
    case DW_CFA_remember_state:
        machine->remembered[machine->depth % MOST_REMEMBERED] = *row;
        return ++machine->depth <= MOST_REMEMBERED;
    case DW_CFA_restore_state:
        *row = machine->remembered[--machine->depth % MOST_REMEMBERED];
        return machine->depth < MOST_REMEMBERED;
    case DW_CFA_GNU_args_size:
        take_number(machine);
        return true;
    default:
        return code == DW_CFA_nop;
    }
}

static bool run(struct machine *machine, const uint8_t *end) {
    while (machine->at < end && (int64_t)machine->distance >= 0)
        if (!execute(machine))
            return false;
    return true;
}

static const uint8_t *open_record(struct machine *machine, const uint8_t *record) {
    machine->at = record;
    uint64_t length = take_fixed(machine, 4);
    return machine->at + length;
}

/* Runs the part that a function shares with others. */
static bool run_common(struct machine *machine, const uint8_t *record) {
    const uint8_t *end = open_record(machine, record);
    machine->at += 5; /* the id and the version */
    if (*machine->at != 'z')
        return false;
    while (*machine->at++)
        continue;
    const uint8_t usual[] = {1, DATA_ALIGNMENT & 0x7f, RETURN_ADDRESS};
    for (size_t i = 0; i < sizeof usual; i++)
        if (*machine->at++ != usual[i])
            return false;
    skip_block(machine);
    return run(machine, end);
}

static bool run_function(struct machine *machine, const uint8_t *record) {
    const uint8_t *end = open_record(machine, record);
    const uint8_t *link = machine->at;
    if (!run_common(machine, link - take_fixed(machine, 4)))
        return false;
    machine->at = link + 12; /* past the link, the start and the size */
    skip_block(machine);
    return run(machine, end);
}

static enum frame_shape shape_of(const struct row *row) {
    if (row->size != (int32_t)row->size || row->saved_base != (int16_t)row->saved_base)
        return FRAME_LAST;
    if (row->return_register == RDI && row->anchor == RSP)
        return FRAME_OF_VFORK;
    if (row->return_register != RETURN_ADDRESS)
        return FRAME_LAST;
    return row->anchor == RSP   ? FRAME_FROM_STACK
           : row->anchor == RBP ? FRAME_FROM_BASE
                                : FRAME_LAST;
}

bool frame_rule_find(const void *header, uintptr_t return_address, struct frame_rule *rule) {
    const uint8_t *address = (const uint8_t *)return_address - 1;
    struct functions functions = functions_open(header, 0);
    size_t before = functions_up_to(&functions, address);
    struct function function =
        before ? functions_get(&functions, before - 1) : (struct function){0};
    if (address >= function.end)
        return false;
    struct machine machine = {.distance = address - function.start};
    const struct row *row = &machine.row;
    *rule = run_function(&machine, function.record)
                ? (struct frame_rule){(int32_t)row->size, (int16_t)row->saved_base, shape_of(row)}
                : (struct frame_rule){.shape = FRAME_LAST};
    return true;
}
