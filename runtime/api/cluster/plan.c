#include "api/cluster/plan.h"

#include "api/multicall/list.h"
#include "base/hash.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

#define SLOTS 64
#define SLOTS_TO_TRY 4
#define LONGEST_PAUSE 1024
#define LARGEST_LOAD 8
#define USER_ADDRESS_BITS 47

/* Plans are not on the stack, which may be a signal's or a coroutine's. If a handler jumps out of
 * one, its slot is lost, and at worst calls are no longer merged. */
static struct slot {
    bool is_taken;
    struct ferry_plan *plan;
} __attribute__((aligned(64))) slots[SLOTS];

static struct ferry_plan *claim(void) {
    size_t first = hash_mix(0, (uintptr_t)arch_thread_pointer()) >> 32;
    for (size_t i = 0; i < SLOTS_TO_TRY; i++) {
        struct slot *slot = &slots[(first + i) % SLOTS];
        if (__atomic_exchange_n(&slot->is_taken, true, __ATOMIC_ACQUIRE))
            continue;
        if (slot->plan)
            return slot->plan;
        long pages = KERNEL(SYS_mmap, 0, sizeof *slot->plan, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (sys_failed(pages)) {
            STORE(slot->is_taken, false);
            break;
        }
        slot->plan = (struct ferry_plan *)pages;
        slot->plan->is_taken = &slot->is_taken;
        return slot->plan;
    }
    return NULL;
}

static struct ferry_plan *release(struct ferry_plan *plan) {
    STORE(*plan->is_taken, false);
    return NULL;
}

/* Tries come in pairs, since the first may have to learn what the second needs. */
static void judge(struct ferry_site *site, bool paid) {
    int misses = paid ? 0 : (LOAD(site->misses) + 1) & 0xffff;
    STORE(site->misses, misses);
    STORE(site->pause, paid || misses % 2 ? 0 : SMALLER(8 * misses * (long)misses, LONGEST_PAUSE));
}

struct ferry_plan *ferry_plan_begin(struct ferry_site *site, int operation, long handle,
                                    unsigned traits) {
    /* Here the first call would be cancelled, with none of them made. */
    if (!__libc_single_threaded && !is_streaming(operation))
        pthread_testcancel();
    struct ferry_plan *plan =
        (traits & FERRY_ONE_THREAD) && !__libc_single_threaded ? NULL : claim();
    if (!plan) {
        judge(site, false);
        return NULL;
    }
    /* From a copy, which unlike zeroing takes no string instruction. */
    static const volatile struct ferry_progress empty = {.filled_start = UINTPTR_MAX};
    struct ferry_progress *now = &plan->now;
    *now = empty;
    now->way = operation == FERRY_COPY   ? &ferry_copy_way
               : is_streaming(operation) ? &ferry_stream_way
                                         : &ferry_vector_way;
    now->site = site;
    now->program_errno = errno;
    now->operation = operation;
    now->handle = handle;
    return now->way->begin(plan);
}

struct ferry_plan *ferry_plan_begun(struct ferry_plan *plan) {
    errno = plan->now.program_errno;
    if (plan->now.most_bytes > 0)
        return plan;
    judge(plan->now.site, false);
    return release(plan);
}

bool ferry_plan_add(struct ferry_plan *plan, int operation, long handle, void *buffer, size_t size,
                    long extra, size_t room, unsigned traits) {
    struct ferry_progress *now = &plan->now;
    const struct ferry_request request = {
        operation, handle, buffer, size, extra, room, traits & FERRY_STAGED,
    };
    if (!now->calls)
        now->extra = extra;
    /* The kernel refuses its own addresses even for no bytes. */
    if (!size && (!now->calls || (uintptr_t)buffer >> USER_ADDRESS_BITS))
        return false;
    if (size > (size_t)(now->most_bytes - now->bytes) || now->calls == INT16_MAX ||
        (request.is_staged && size > room) || !now->way->add(plan, &request))
        return false;
    now->calls++;
    now->bytes += (long)size;
    now->last_size = size ? size : now->last_size;
    if (is_reading(operation)) {
        now->filled_start = SMALLER(now->filled_start, (uintptr_t)buffer);
        now->filled_end = LARGER(now->filled_end, (uintptr_t)buffer + size);
    }
    return true;
}

/* A mapping of the file would show the planned writes. And the program may not get to a bad
 * address, since a planned call fails on it first. */
static bool may_load_early(struct ferry_progress *now, const void *address) {
    return is_in_no_mapping(address) ||
           (!now->sink.is_readable && ferry_is_readable(&now->good_pages, address));
}

uint64_t *ferry_plan_note(struct ferry_plan *plan, const void *address) {
    struct ferry_progress *now = &plan->now;
    uintptr_t start = (uintptr_t)address;
    if (now->notes == MOST_NOTES || !may_load_early(now, address) ||
        (start + LARGEST_LOAD > now->filled_start && start < now->filled_end))
        return NULL;
    return &plan->notes[now->notes++];
}

/* Another thread, or the peer of a socket or pipe, may take a later call as leave to change the
 * memory. */
bool ferry_plan_touch(struct ferry_plan *plan, const void *address) {
    struct ferry_progress *now = &plan->now;
    return __libc_single_threaded &&
           (now->sink.kind == SINK_FILE ? may_load_early(now, address) : is_in_no_mapping(address));
}

struct ferry_plan *ferry_plan_run(struct ferry_plan *plan) {
    struct ferry_progress *now = &plan->now;
    now->cancel_state = -1;
    if (now->calls < 2)
        return ferry_plan_ran(plan, false);
    if (!__libc_single_threaded)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &now->cancel_state);
    return now->way->run(plan);
}

struct ferry_plan *ferry_plan_ran(struct ferry_plan *plan, bool has_paid) {
    const struct ferry_progress *now = &plan->now;
    judge(now->site, has_paid);
    if (now->cancel_state != -1)
        pthread_setcancelstate(now->cancel_state, NULL);
    errno = now->program_errno;
    return now->credit || now->error ? plan : release(plan);
}

uint64_t ferry_plan_recall(struct ferry_plan *plan) {
    return plan->notes[plan->now.recalled++];
}

static __attribute__((noinline)) long take_last(struct ferry_plan *plan, char *buffer,
                                                size_t size) {
    const struct ferry_progress last = plan->now;
    release(plan);
    long result = last.credit;
    if (last.error && !is_streaming(last.operation))
        result = -last.error;
    else if (last.error)
        errno = last.error;
    else if (!is_reading(last.operation))
        result = ferry_vector_finish(&last, buffer, size);
    if (result < 0)
        errno = (int)-result;
    return LARGER(result, -1);
}

struct ferry_taken ferry_plan_take(struct ferry_plan *plan, void *buffer, size_t size,
                                   unsigned traits) {
    struct ferry_progress *now = &plan->now;
    size_t bytes = SMALLER(size, (size_t)now->credit);
    if ((traits & FERRY_STAGED) && is_reading(now->operation)) {
        memcpy(buffer, plan->stage + now->unstaged, bytes);
        now->unstaged += bytes;
    }
    if (UNLIKELY(bytes < size))
        return (struct ferry_taken){take_last(plan, buffer, size), NULL};
    now->credit -= (long)size;
    now->taken += (long)size;
    return (struct ferry_taken){(long)size, now->credit || now->error ? plan : release(plan)};
}
