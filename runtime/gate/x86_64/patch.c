#include "patch.h"

#include "base/lock.h"
#include "frame.h"
#include "site_table.h"

#include <sys/mman.h>

#define MOST_SITES 8192 /* in one module */
#define MOST_AREAS 256  /* modules with sites, loaded at once */
#define REACH (1L << 30)
#define SHORT_JUMP 0xeb
#define TRAP 0xf4 /* hlt raises SIGSEGV, which Ferry owns already */
#define CACHE_LINE_BYTES 64

struct trampoline {
    uint8_t code[TRAMPOLINE_RESUME];
    uint8_t *resume;
    int8_t island; /* from resume, or 0 for none */
    uint8_t moved;
    uint8_t evicted[JUMP_BYTES];
};
_Static_assert(sizeof(struct trampoline) == TRAMPOLINE_BYTES, "frame.h gives the size");

/* The trampolines of one module, in the order of their sites. A word with the gate's address
 * follows them. Signal handlers read areas without the lock; `count` publishes the rest. */
struct area {
    uint8_t *code_start;
    uint8_t *code_end;
    struct trampoline *trampolines;
    size_t count;
    bool unmapped; /* the trampolines stay, as some programs copy their code back to huge pages */
};

static struct lock lock;
static struct area areas[MOST_AREAS];
static size_t areas_used;

static size_t area_bytes(size_t count) {
    return count * sizeof(struct trampoline) + sizeof(void *);
}

static uint8_t *site_of(const struct trampoline *trampoline) {
    return trampoline->resume - SYSCALL_BYTES;
}

static bool protect_code(const struct area *area, int protection) {
    uintptr_t start = (uintptr_t)area->code_start & -PAGE_BYTES;
    return !SYS(mprotect, start, area->code_end - (uint8_t *)start,
                protection | PROT_READ | PROT_EXEC);
}

static void *map_near(const uint8_t *code, size_t size) {
    char *pages = pages_map(size);
    if (!pages || (pages - (char *)code < REACH && (char *)code - pages < REACH))
        return pages;
    pages_unmap(pages, size);
    /* Look below the code: the heap grows above an executable. */
    for (long distance = 1L << 20; distance < REACH; distance += distance / 2) {
        long hint = ((long)code - distance - (long)size) & -(long)PAGE_BYTES;
        if (hint > 0 && SYS(mmap, hint, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1) == hint)
            return (void *)hint;
    }
    return NULL;
}

/* Writes an instruction that ends in a relative address, and returns its end. */
static uint8_t *emit(uint8_t *at, const char *opcode, size_t length, const void *target) {
    for (size_t i = 0; i < length; i++)
        *at++ = (uint8_t)opcode[i];
    int32_t distance = (int32_t)((const uint8_t *)target - (at + sizeof distance));
    __builtin_memcpy(at, &distance, sizeof distance);
    return at + sizeof distance;
}

#define EMIT(at, opcode, target) emit(at, opcode, sizeof(opcode) - 1, target)

static bool move_instructions(struct trampoline *trampoline, const struct site *site) {
    const uint8_t *from = site->address - site->moved;
    uint8_t *to = trampoline->code + TRAMPOLINE_ENTRY - site->moved;
    for (size_t i = 0; i < site->moved; i++)
        to[i] = from[i];
    __builtin_memcpy(trampoline->evicted, from, JUMP_BYTES);
    if (!site->relative_field)
        return true;
    int32_t distance;
    __builtin_memcpy(&distance, from + site->relative_field, sizeof distance);
    bool overflows = __builtin_add_overflow(distance, from - to, &distance);
    __builtin_memcpy(to + site->relative_field, &distance, sizeof distance);
    return !overflows;
}

static void build(struct trampoline *trampoline, const struct site *site, const void *gate_word) {
    uint8_t *at = trampoline->code + TRAMPOLINE_ENTRY;
    trampoline->resume = (uint8_t *)site->address + SYSCALL_BYTES;
    at = EMIT(at, "\x4c\x8d\x1d", trampoline->code + TRAMPOLINE_RAW); /* lea raw(%rip), %r11 */
    at = EMIT(at, "\xff\x25", gate_word);                             /* jmp *gate(%rip) */
    EMIT(at, "\x0f\x05\xe9", trampoline->resume);                     /* syscall; jmp resume */
    if (site->moved && move_instructions(trampoline, site))
        trampoline->moved = site->moved;
    if (site->island)
        trampoline->island = (int8_t)(site->island - trampoline->resume);
}

static void divert(const struct trampoline *trampoline, const struct site *site) {
    const uint8_t *entry = trampoline->code + TRAMPOLINE_ENTRY;
    uint8_t *address = site_of(trampoline);
    if (trampoline->moved)
        EMIT(address - trampoline->moved, "\xe9", entry - trampoline->moved);
    if (!trampoline->island) {
        address[0] = TRAP;
        return;
    }
    uint8_t *island = trampoline->resume + trampoline->island;
    if (site->island_skip) {
        island[-2] = SHORT_JUMP;
        island[-1] = site->island_skip - 2;
    }
    EMIT(island, "\xe9", entry);
    address[0] = SHORT_JUMP;
    address[1] = (uint8_t)trampoline->island;
}

static void release(struct area *area) {
    size_t count = area->count;
    STORE(area->count, 0);
    pages_unmap(area->trampolines, area_bytes(count));
}

static bool overlaps(const struct area *area, const uint8_t *start, const uint8_t *end) {
    return LOAD(area->count) && area->code_start < end && start < area->code_end;
}

static struct area *vacant_area(void) {
    for (size_t i = 0; i < areas_used; i++)
        if (!areas[i].count)
            return &areas[i];
    if (areas_used < MOST_AREAS) {
        STORE(areas_used, areas_used + 1);
        return &areas[areas_used - 1];
    }
    for (size_t i = 0; i < areas_used; i++) {
        if (areas[i].unmapped) {
            release(&areas[i]);
            return &areas[i];
        }
    }
    return NULL;
}

static enum reason patch_sites(const struct code *code, const struct site *sites, size_t count) {
    struct area *area = vacant_area();
    struct trampoline *trampolines = area ? map_near(code->start, area_bytes(count)) : NULL;
    if (!trampolines)
        return REASON_no_memory;
    *area = (struct area){(uint8_t *)code->start, (uint8_t *)code->end, trampolines, 0, false};
    const void **gate_word = (const void **)(trampolines + count);
    *gate_word = gate_entry;
    for (size_t i = 0; i < count; i++)
        build(&trampolines[i], &sites[i], (const void *)gate_word);
    if (SYS(mprotect, trampolines, area_bytes(count), PROT_READ | PROT_EXEC) ||
        !protect_code(area, PROT_WRITE)) {
        pages_unmap(trampolines, area_bytes(count));
        return REASON_write_execute_denied;
    }
    STORE(area->count, count);
    for (size_t i = 0; i < count; i++)
        divert(&trampolines[i], &sites[i]);
    protect_code(area, 0);
    return REASON_none;
}

enum reason patch_code(const struct code *code, bool may_have_sites) {
    static struct site sites[MOST_SITES];
    lock_take(&lock);
    for (size_t i = 0; i < areas_used; i++)
        if (overlaps(&areas[i], code->start, code->end))
            release(&areas[i]);
    long count = site_table_find(code, sites, may_have_sites ? MOST_SITES : 0);
    enum reason reason = count == SITES_UNCAUGHT ? REASON_uncaught_site : REASON_none;
    if (count > 0)
        reason = patch_sites(code, sites, count);
    lock_release(&lock);
    return reason;
}

void patch_forget(const void *start, size_t size) {
    for (size_t i = 0; i < LOAD(areas_used); i++) {
        if (overlaps(&areas[i], start, (const uint8_t *)start + size)) {
            lock_take(&lock);
            areas[i].unmapped = true;
            lock_release(&lock);
        }
    }
}

bool patch_covers(const void *start, size_t size) {
    for (size_t i = 0; i < LOAD(areas_used); i++)
        if (overlaps(&areas[i], start, (const uint8_t *)start + size) && !areas[i].unmapped)
            return true;
    return false;
}

/*
 * Another core must never see half an instruction. So its head first becomes a stop, then its tail
 * is restored, then its head. Between the steps mprotect interrupts every core that runs this
 * process, which makes it fetch the code anew.
 *
 * A stop is a two-byte jump to itself, or a trap where two bytes would straddle a cache line. Traps
 * go in a round of their own, first: once the program's calls are its own it can block SIGSEGV.
 */
enum undo_step { STOP_HEAD, RESTORE_TAIL, RESTORE_HEAD, UNDO_STEPS };

static void undo_instruction(uint8_t *at, const uint8_t *bytes, int length, bool traps,
                             enum undo_step step) {
    static const uint8_t spin[] = {SHORT_JUMP, -2};
    if (step == RESTORE_TAIL) {
        for (int i = traps ? 1 : 2; i < length; i++)
            STORE(at[i], bytes[i]);
    } else if (traps) {
        STORE(at[0], step == STOP_HEAD ? TRAP : bytes[0]);
    } else {
        const uint8_t *head = step == STOP_HEAD ? spin : bytes;
        __asm__ volatile("movw %w1, (%0)" : : "r"(at), "r"(head[0] | head[1] << 8) : "memory");
    }
}

static bool straddles(const uint8_t *at) {
    return (uintptr_t)(at + 1) % CACHE_LINE_BYTES == 0;
}

static void undo_area(const struct area *area, bool traps) {
    for (int step = 0; step < UNDO_STEPS && protect_code(area, PROT_WRITE); step++) {
        for (size_t i = 0; i < area->count; i++) {
            const struct trampoline *trampoline = &area->trampolines[i];
            uint8_t *site = site_of(trampoline);
            uint8_t *evicted = site - trampoline->moved;
            if ((!trampoline->island || straddles(site)) == traps)
                undo_instruction(site, trampoline->code + TRAMPOLINE_RAW, SYSCALL_BYTES, traps,
                                 step);
            if (trampoline->moved && straddles(evicted) == traps)
                undo_instruction(evicted, trampoline->evicted, JUMP_BYTES, traps, step);
        }
        protect_code(area, 0);
    }
}

void patch_undo(void) {
    lock_take(&lock);
    for (int traps = 1; traps >= 0; traps--)
        for (size_t i = 0; i < areas_used; i++)
            if (areas[i].count && !areas[i].unmapped)
                undo_area(&areas[i], traps);
    lock_release(&lock);
}

/* The first trampoline whose site is at or after `address`, in the module that holds `address`. */
static const struct trampoline *first_from(const uint8_t *address, long slack, bool trapped,
                                           const struct trampoline **end) {
    for (size_t i = 0; i < LOAD(areas_used); i++) {
        if (!overlaps(&areas[i], address, address + 1) || (areas[i].unmapped && !trapped))
            continue;
        const struct trampoline *low = areas[i].trampolines;
        const struct trampoline *high = *end = low + areas[i].count;
        while (low < high) {
            const struct trampoline *middle = low + (high - low) / 2;
            if (site_of(middle) < address - slack)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }
    return *end = NULL;
}

const char *patch_detour(const char *address, bool trapped) {
    const struct trampoline *end = NULL;
    const struct trampoline *trampoline = first_from((const uint8_t *)address, 0, trapped, &end);
    if (trampoline == end)
        return NULL;
    long distance = (const char *)site_of(trampoline) - address;
    return distance <= trampoline->moved
               ? (const char *)trampoline->code + TRAMPOLINE_ENTRY - distance
               : NULL;
}

static const uint8_t *trampoline_origin(const struct trampoline *trampoline, long offset) {
    if (offset < TRAMPOLINE_ENTRY)
        return site_of(trampoline) - (TRAMPOLINE_ENTRY - offset);
    return offset <= TRAMPOLINE_RAW ? site_of(trampoline) : trampoline->resume;
}

const char *patch_origin(const char *address) {
    for (size_t i = 0; i < LOAD(areas_used); i++) {
        size_t count = LOAD(areas[i].count);
        size_t offset = address - (const char *)areas[i].trampolines;
        if (offset < count * TRAMPOLINE_BYTES)
            return (const char *)trampoline_origin(&areas[i].trampolines[offset / TRAMPOLINE_BYTES],
                                                   (long)(offset % TRAMPOLINE_BYTES));
    }
    const long slack = INT8_MAX + SYSCALL_BYTES;
    const uint8_t *code = (const uint8_t *)address;
    const struct trampoline *end = NULL;
    const struct trampoline *near = first_from(code, slack, false, &end);
    for (; near != end && site_of(near) <= code + slack; near++)
        if (near->island && near->resume + near->island == code)
            return (const char *)site_of(near);
    return address;
}

void patch_forked(void) {
    lock = (struct lock){0};
}
