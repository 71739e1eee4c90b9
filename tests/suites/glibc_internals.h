/* Stands in for the private headers of glibc that its tests include, for the little that they
 * take from them. The real ones need a configured tree. */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define attribute_hidden __attribute__((visibility("hidden")))
#define libc_hidden_proto(name)

#define __HAVE_64B_ATOMICS 1
#define atomic_load_relaxed(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define atomic_load_acquire(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)
#define atomic_store_relaxed(at, value) __atomic_store_n(at, value, __ATOMIC_RELAXED)

#define SIGCANCEL __SIGRTMIN
#define SIGSETXID (__SIGRTMIN + 1)
#define PTHREAD_RWLOCK_READER_SHIFT 3
#define PTHREAD_RWLOCK_READER_OVERFLOW (1u << 31)
#define TCB_ALIGNMENT 32
#define TIMEOUTFACTOR 1

/* On x86-64, the old symbols that the tests use all have the first version. */
#define PTHREAD_IN_LIBC 1
#define TEST_COMPAT(library, introduced, obsoleted) 1
#define compat_symbol_reference(library, local, symbol, version) \
    __asm__(".symver " #local "," #symbol "@GLIBC_2.2.5")
