#include "sites.h"

#include "frame.h"

#include <Zydis/Zydis.h>
#include <emmintrin.h>

#define RECENT 8        /* instructions remembered before a candidate */
#define SHORT_REACH 128 /* of a two-byte jump */
#define NEARBY 96       /* bytes in which decoding from any offset usually falls into step */
#define MOST_PADDING 64

enum role {
    ROLE_MOVABLE,
    ROLE_FIXED,    /* cannot be moved, but may fall through */
    ROLE_TERMINAL, /* never falls through */
    ROLE_NOP,
    ROLE_BREAKPOINT,
};

struct instruction {
    const uint8_t *address;
    uint8_t length; /* 0 if invalid */
    uint8_t role;
    uint8_t relative_field;
};

struct cursor {
    const uint8_t *at;
    struct instruction recent[RECENT];
    unsigned count;
    bool invalid;
};

struct search {
    const struct code *code;
    ZydisDecoder decoder;
    struct cursor cursor; /* in step since the start of `function` */
    struct function function;
    const uint8_t *last_island;
};

static enum role role_of(const ZydisDecodedInstruction *decoded) {
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return ROLE_NOP;
    case ZYDIS_MNEMONIC_INT3:
        return ROLE_BREAKPOINT;
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD2:
        return ROLE_TERMINAL;
    case ZYDIS_MNEMONIC_CALL:
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_XBEGIN:
    case ZYDIS_MNEMONIC_ENDBR64:
        return ROLE_FIXED;
    default:
        return decoded->raw.imm[0].is_relative && decoded->raw.imm[0].size != 32 ? ROLE_FIXED
                                                                                 : ROLE_MOVABLE;
    }
}

static struct instruction decode(const struct search *search, const uint8_t *address) {
    struct instruction instruction = {.address = address};
    ZydisDecodedInstruction decoded;
    if (address >= search->code->end ||
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(&search->decoder, NULL, address,
                                                  search->code->end - address, &decoded)))
        return instruction;
    instruction.length = decoded.length;
    instruction.role = role_of(&decoded);
    if (decoded.raw.imm[0].is_relative)
        instruction.relative_field = decoded.raw.imm[0].offset;
    else if ((decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) && decoded.raw.modrm.mod == 0 &&
             decoded.raw.modrm.rm == 5)
        instruction.relative_field = decoded.raw.disp.offset;
    return instruction;
}

static void advance(const struct search *search, struct cursor *cursor, const uint8_t *to) {
    while (cursor->at < to && !cursor->invalid) {
        struct instruction instruction = decode(search, cursor->at);
        cursor->recent[cursor->count++ % RECENT] = instruction;
        cursor->at += instruction.length;
        cursor->invalid = !instruction.length;
    }
}

/* The instruction `back` places before the cursor, from 1; or NULL. */
static const struct instruction *before(const struct cursor *cursor, unsigned back) {
    return back <= cursor->count && back <= RECENT
               ? &cursor->recent[(cursor->count - back) % RECENT]
               : NULL;
}

/* Whether the instruction that covers `from` is recent, and falls through to the cursor. */
static bool runs_on_from(const struct cursor *cursor, const uint8_t *from) {
    for (unsigned back = 1; before(cursor, back); back++) {
        if (before(cursor, back)->role == ROLE_TERMINAL)
            return false;
        if (before(cursor, back)->address <= from)
            return true;
    }
    return false;
}

/* An instruction starts at one of any 15 neighbouring bytes. Follows all of them, as a bit set,
 * and tells whether any arrives at `target`. That spares decoding a long function from its start.
 */
static bool may_start_instruction(const struct search *search, const uint8_t *target) {
    if (target - search->code->start < NEARBY)
        return true;
    unsigned starts = (1U << ZYDIS_MAX_INSTRUCTION_LENGTH) - 1;
    for (const uint8_t *at = target - NEARBY / 2; at < target; at++, starts >>= 1)
        if (starts & 1)
            starts |= 1U << decode(search, at).length;
    return starts & 1;
}

/* mov $n, %eax */
static bool loads_small_number(const uint8_t *bytes) {
    return bytes[0] == 0xb8 && bytes[2] < 4 && !bytes[3] && !bytes[4];
}

static bool loads_call_number(const uint8_t *bytes) {
    return loads_small_number(bytes) || (bytes[0] == 0xc7 && bytes[1] == 0xc0) || /* mov $n, %rax */
           ((bytes[0] | 2) == 0x33 && bytes[1] == 0xc0) ||    /* xor %eax, %eax */
           (bytes[0] == 0x89 && (bytes[1] & 0xc7) == 0xc0) || /* mov register, %eax */
           (bytes[0] == 0x8b && (bytes[1] & 0x38) == 0) ||    /* mov anything, %eax */
           (bytes[0] == 0x6a && bytes[2] == 0x58);            /* push $n; pop %rax */
}

/* Outside every known function, the bytes are a table or code without unwind information. Code
 * would load a call number and run straight on to the candidate. */
static bool looks_like_call(const struct search *search, const uint8_t *candidate) {
    const uint8_t *from = candidate - SMALLER(candidate - search->code->start, NEARBY / 2);
    for (; from < candidate; from++) {
        if (search->code->end - from < JUMP_BYTES || !loads_call_number(from))
            continue;
        struct cursor cursor = {.at = from};
        advance(search, &cursor, candidate);
        if (cursor.at == candidate && runs_on_from(&cursor, from))
            return may_start_instruction(search, candidate);
    }
    return false;
}

static void choose_eviction(const struct cursor *cursor, struct site *site) {
    /* After a debugger's breakpoint decoding may be out of step, so trust only the usual form. */
    for (unsigned back = 1; before(cursor, back); back++)
        if (before(cursor, back)->role == ROLE_BREAKPOINT &&
            !loads_small_number(before(cursor, 1)->address))
            return;
    for (unsigned back = 1; before(cursor, back); back++) {
        const struct instruction *instruction = before(cursor, back);
        if ((instruction->role != ROLE_MOVABLE && instruction->role != ROLE_NOP) ||
            site->address - instruction->address > TRAMPOLINE_ENTRY)
            return;
        if (instruction->length >= JUMP_BYTES) {
            site->moved = site->address - instruction->address;
            site->evicted_length = instruction->length;
            site->relative_field = instruction->relative_field;
            return;
        }
    }
}

/* Looks at bytes, not instructions: a wrong answer costs only time. */
static bool may_branch_past_eviction(const struct function *function, const struct site *site) {
    size_t span = site->moved - site->evicted_length;
    const uint8_t *first = site->address - span;
    for (const uint8_t *at = function->start; at + 2 <= function->end; at++) {
        if (((at[0] & 0xf0) == 0x70 || at[0] == 0xeb) &&
            (size_t)(at + 2 + (int8_t)at[1] - first) <= span)
            return true;
        if ((at[0] == 0xe9 || (at[0] & 0xf0) == 0x80) && at + JUMP_BYTES <= function->end) {
            int32_t distance;
            __builtin_memcpy(&distance, at + 1, sizeof distance);
            if ((size_t)(at + JUMP_BYTES + distance - first) <= span)
                return true;
        }
    }
    return false;
}

/* Takes an island from [start, end) if it is in reach. Islands are taken in order of address. */
static bool take_island(struct search *search, struct site *site, const uint8_t *start,
                        const uint8_t *end) {
    const uint8_t *from = site->address + SYSCALL_BYTES;
    if (start < search->last_island + JUMP_BYTES)
        start = search->last_island + JUMP_BYTES;
    if (start < from - SHORT_REACH)
        start = from - SHORT_REACH;
    if (end - start < JUMP_BYTES || start >= from + SHORT_REACH)
        return false;
    site->island = search->last_island = start;
    return true;
}

/* A no-op that may run gets a jump over its island. */
static bool take_island_in_nop(struct search *search, struct site *site,
                               const struct instruction *nop, bool may_run) {
    const uint8_t *start = may_run ? nop->address + 2 : nop->address;
    if (nop->role != ROLE_NOP || nop->relative_field ||
        nop->address < search->last_island + JUMP_BYTES ||
        nop->address + nop->length - start < JUMP_BYTES ||
        !take_island(search, site, start, start + JUMP_BYTES))
        return false;
    site->island_skip = may_run ? nop->length : 0;
    return true;
}

static bool take_island_between(struct search *search, struct site *site, size_t later_function) {
    const struct functions *functions = &search->code->functions;
    if (later_function == 0 || later_function >= functions->count)
        return false;
    struct function earlier = functions_get(functions, later_function - 1);
    const uint8_t *end = functions_get(functions, later_function).start;
    if (earlier.start < search->code->start || earlier.end == earlier.start ||
        end - earlier.end > MOST_PADDING)
        return false;
    /* Hand-written code may fall through the padding, so its last instruction has to be known. */
    struct cursor cursor = {.at = earlier.start};
    advance(search, &cursor, earlier.end);
    if (cursor.at != earlier.end)
        return false;
    bool may_run = before(&cursor, 1)->role != ROLE_TERMINAL;
    while (cursor.at < end) {
        advance(search, &cursor, cursor.at + 1);
        enum role role = before(&cursor, 1)->role;
        if (cursor.invalid || (role != ROLE_NOP && role != ROLE_BREAKPOINT))
            return false;
        if (may_run && cursor.at <= end &&
            take_island_in_nop(search, site, before(&cursor, 1), true))
            return true;
    }
    return !may_run && take_island(search, site, earlier.end, end);
}

static bool take_island_within(struct search *search, struct site *site) {
    struct cursor cursor = {.at = search->function.start};
    const uint8_t *end = SMALLER(search->function.end, site->address + SHORT_REACH);
    while (cursor.at < end) {
        advance(search, &cursor, cursor.at + 1);
        if (cursor.invalid)
            return false;
        /* Alignment after a jump never runs. */
        bool dead = before(&cursor, 2) && before(&cursor, 2)->role == ROLE_TERMINAL &&
                    (uintptr_t)cursor.at % 8 == 0;
        if (take_island_in_nop(search, site, before(&cursor, 1), !dead))
            return true;
    }
    return false;
}

enum verdict { NOT_A_SITE, SITE, UNSURE };

static enum verdict examine(struct search *search, const uint8_t *candidate, size_t functions) {
    struct function function = {.start = search->code->start, .end = search->code->start};
    if (functions > 0)
        function = functions_get(&search->code->functions, functions - 1);
    bool inside = candidate < function.end;
    /* glibc ends the unwind record of clone just before its call. */
    bool just_after = function.end > function.start && !inside && candidate - function.end < RECENT;
    if (function.start < search->code->start || (!inside && !just_after))
        return looks_like_call(search, candidate) ? UNSURE : NOT_A_SITE;

    if (function.start != search->function.start) {
        search->function = function;
        search->cursor = (struct cursor){.at = function.start};
    }
    if (candidate - search->cursor.at > 4L * NEARBY && !may_start_instruction(search, candidate))
        return NOT_A_SITE;
    advance(search, &search->cursor, candidate);
    if (search->cursor.invalid || (just_after && !runs_on_from(&search->cursor, function.end - 1)))
        return looks_like_call(search, candidate) ? UNSURE : NOT_A_SITE;
    return search->cursor.at == candidate ? SITE : NOT_A_SITE;
}

static const uint8_t *next_candidate(const uint8_t *at, const uint8_t *end) {
    for (; end - at > 32; at += 32) {
        __m128i found = _mm_setzero_si128();
        for (int half = 0; half < 32; half += 16) {
            __m128i first = _mm_loadu_si128((const void *)(at + half));
            __m128i second = _mm_loadu_si128((const void *)(at + half + 1));
            found = _mm_or_si128(found, _mm_and_si128(_mm_cmpeq_epi8(first, _mm_set1_epi8(0x0f)),
                                                      _mm_cmpeq_epi8(second, _mm_set1_epi8(0x05))));
        }
        if (_mm_movemask_epi8(found))
            break;
    }
    for (; end - at >= SYSCALL_BYTES; at++)
        if (at[0] == 0x0f && at[1] == 0x05)
            return at;
    return NULL;
}

/* An evicted no-op may also have been taken for an island, by this site or another. */
static void drop_clashing_evictions(struct site *sites, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!sites[i].island)
            continue;
        size_t j = i;
        while (j > 0 && sites[j - 1].address > sites[i].island)
            j--;
        for (; j < count && sites[j].address - sites[j].moved < sites[i].island + JUMP_BYTES; j++)
            if (sites[j].address > sites[i].island)
                sites[j].moved = 0;
    }
}

long sites_find(const struct code *code, struct site *sites, size_t capacity) {
    struct search search = {.code = code, .last_island = code->start - JUMP_BYTES};
    ZydisDecoderInit(&search.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&search.decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    size_t count = 0;
    for (const uint8_t *at = code->start; (at = next_candidate(at, code->end)); at++) {
        size_t functions = functions_up_to(&code->functions, at);
        enum verdict verdict = examine(&search, at, functions);
        if (verdict == NOT_A_SITE)
            continue;
        if (verdict == UNSURE || count == capacity)
            return SITES_UNCAUGHT;
        struct site *site = &sites[count++];
        *site = (struct site){.address = at};
        choose_eviction(&search.cursor, site);
        if ((!site->moved || may_branch_past_eviction(&search.function, site)) &&
            !take_island_within(&search, site) && !take_island_between(&search, site, functions))
            take_island_between(&search, site, functions - 1);
    }
    drop_clashing_evictions(sites, count);
    return (long)count;
}
