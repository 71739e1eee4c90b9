/* Ferry's own system calls. They bypass libc, and return a negative errno. */
#pragma once

#include "arch.h"
#include "control/counters.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
/* The address of one in another thread. */
#define THREAD_LOCAL_AT(thread_pointer, name) \
    ((__typeof__(name) *)((char *)(thread_pointer) + ((char *)&(name) - arch_thread_pointer())))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)

#define MILLISECOND 1000000L
#define SECOND 1000000000L

/* Spins are timed by the time-stamp counter, which is near enough to this. */
#define CYCLES_PER_US 3000UL

/* Never NULL: until a thread has a slot of its own, it counts into one that nobody reads. */
extern THREAD_LOCAL struct counter_slot *thread_counters;
extern struct counter_slot unread_counters;

/* In libferry no thread has a slot, and all would fight over one cache line. */
#ifdef WITHOUT_COUNTERS
#define COUNT_MANY(name, amount) ((void)(amount))
#else
#define COUNT_MANY(name, amount) (thread_counters->count[COUNTER_##name] += (amount))
#endif
#define COUNT(name) COUNT_MANY(name, 1)

static ALWAYS_INLINE long sys6(long number, long a0, long a1, long a2, long a3, long a4, long a5) {
    COUNT(kernel_entries);
    return arch_syscall(number, a0, a1, a2, a3, a4, a5);
}

#define SYS_PADDED(number, a0, a1, a2, a3, a4, a5, ...) \
    sys6(number, (long)(a0), (long)(a1), (long)(a2), (long)(a3), (long)(a4), (long)(a5))
#define SYS(name, ...) SYS_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0)

static inline bool sys_failed(long result) {
    return (unsigned long)result > -4096UL;
}

/* Zeroed private memory, or NULL. */
void *pages_map(size_t size);
void pages_unmap(void *pages, size_t size);

long clock_ask(int clock);
long monotonic_ns(void);
void sleep_ns(long duration);

bool same_file(const char *path, const char *other_path);

/* Reads the start of a file and ends it with a NUL. Returns the length or a negative errno. */
long read_small_file(const char *path, char *buffer, size_t size);
