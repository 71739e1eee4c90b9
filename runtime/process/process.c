#include "process/process.h"

#include "process/log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Left to each process's first thread, so that a relative's threads do not lower its rank. */
#define RANKED_SLOTS 64

struct control control = {
    .magic = CONTROL_MAGIC,
    .address = (uint64_t)&control,
    .version = CONTROL_VERSION,
};
struct settings settings;
bool process_has_filter;
bool process_added_filter;
size_t process_rank = FAMILY_SLOTS;
bool process_is_unfit;
bool process_takes_locks;
THREAD_LOCAL struct carrier *own_carrier;

/* A private copy, because the control block can be written from outside. */
static struct family *family;
static size_t slots_in_reach; /* this process has taken none beyond these */

/* In a file, the counts outlast exec and kill -9, and a whole tree of programs is one family. */
static long map_family(void) {
    long fd = settings.test_counters
                  ? SYS(openat, AT_FDCWD, settings.test_counters, O_RDWR | O_CLOEXEC)
                  : -1;
    bool in_file = fd >= 0 && SYS(lseek, fd, 0, SEEK_END) == sizeof *family;
    long shared = SYS(mmap, 0, sizeof *family, PROT_READ | PROT_WRITE,
                      MAP_SHARED | (in_file ? 0 : MAP_ANONYMOUS), in_file ? fd : -1);
    if (fd >= 0)
        SYS(close, fd);
    return shared;
}

void process_start(void) {
    control.pid = (int32_t)SYS(getpid);
    control.off = settings.start_off;
    control.disabled = settings.disabled;
    long shared = map_family();
    if (sys_failed(shared))
        return;
    family = (struct family *)shared;
    /* Unique without a system call that a filter might forbid. */
    family->id = arch_cycles() << 22 ^ (uint64_t)control.pid;
    control.family = (uint64_t)family;
}

void process_forked(void) {
    control.pid = (int32_t)arch_syscall(SYS_getpid, 0, 0, 0, 0, 0, 0);
    slots_in_reach = 0;
    process_rank = FAMILY_SLOTS;
    process_takes_locks = false;
    counters_claim();
}

void process_step_aside(enum reason reason) {
    uint32_t none = REASON_none;
    if (reason != REASON_profiled)
        STORE(process_is_unfit, true);
    if (__atomic_compare_exchange_n(&control.reason, &none, reason, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_RELAXED))
        log_line("not accelerated, because ", reason_explanation(reason));
}

void counters_claim(void) {
    if (!family)
        return;
    /* Threads beyond the last slot share this one, and may lose counts to each other. */
    thread_counters = &family->past;
    for (size_t i = LOAD(slots_in_reach) ? RANKED_SLOTS : 0; i < FAMILY_SLOTS; i++) {
        int32_t vacant = 0;
        if (!LOAD(family->slots[i].pid) &&
            __atomic_compare_exchange_n(&family->slots[i].pid, &vacant, control.pid, false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            thread_counters = &family->slots[i];
            if (!LOAD(slots_in_reach))
                process_rank = i;
            if (i >= LOAD(slots_in_reach))
                STORE(slots_in_reach, i + 1);
            return;
        }
    }
}

static void move_to_past(struct counter_slot *slot) {
    for (int i = 0; i < COUNTER_COUNT; i++) {
        uint64_t count = __atomic_exchange_n(&slot->count[i], 0, __ATOMIC_RELAXED);
        if (count)
            __atomic_fetch_add(&family->past.count[i], count, __ATOMIC_RELAXED);
    }
    STORE(slot->pid, 0);
}

void counters_release(void) {
    if (family && thread_counters != &family->past && thread_counters != &unread_counters)
        move_to_past(thread_counters);
    thread_counters = &unread_counters;
}

void counters_release_all(void) {
    counters_release();
    for (size_t i = 0; i < LOAD(slots_in_reach); i++)
        if (LOAD(family->slots[i].pid) == control.pid)
            move_to_past(&family->slots[i]);
}
