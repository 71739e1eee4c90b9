// What keeps two writes apart. A macro's calls share a line, which gets the first one's remark.
// RUN: %cluster %s | FileCheck %s --implicit-check-not=@ferry_
// CHECK: @write(
#include "io.h"

#include <pthread.h>

int more(void);
void opaque(void);
void (*hook)(void);
char shared[64];
volatile int flag;
_Atomic int counter;

#define TWO_WRITES(name, between)    \
    void name(int fd, char *bytes) { \
        while (more()) {             \
            write(fd, bytes, 4);     \
            between;                 \
            write(fd, bytes + 8, 4); \
        }                            \
    }

// expected-remark@+1 {{write not clustered: a store that may change a call's buffer}}
TWO_WRITES(aliasing_store, shared[9] = 1)

// expected-remark@+1 {{write not clustered: a store that another thread or process may see}}
TWO_WRITES(store_through_a_pointer, bytes[9] = 1)

// expected-remark@+1 {{write not clustered: a volatile access}}
TWO_WRITES(volatile_store, flag = 1)

// expected-remark@+1 {{write not clustered: a volatile access}}
TWO_WRITES(volatile_load, (void)flag)

// expected-remark@+1 {{write not clustered: an atomic operation}}
TWO_WRITES(atomic_increment, counter++)

// expected-remark@+1 {{write not clustered: an atomic operation}}
TWO_WRITES(fence, __atomic_thread_fence(__ATOMIC_SEQ_CST))

// expected-remark@+1 {{write not clustered: a call of opaque}}
TWO_WRITES(opaque_call, opaque())

// expected-remark@+1 {{write not clustered: a call through a pointer}}
TWO_WRITES(indirect_call, hook())

// expected-remark@+1 {{write not clustered: inline assembly}}
TWO_WRITES(assembly, __asm__ volatile("" :: : "memory"))

// expected-remark@+1 {{write not clustered: a call of pthread_testcancel}}
TWO_WRITES(cancellation_point, pthread_testcancel())

// expected-remark@+1 {{write not clustered: a call of pthread_setcancelstate}}
TWO_WRITES(cancellation_state, pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL))

// expected-remark@+1 {{write not clustered: a call of fsync}}
TWO_WRITES(flush, fsync(fd))

void other_descriptor(int fd, int log) {
    // expected-remark@+1 2 {{write not clustered: the next call is on another descriptor}}
    while (write(fd, "ping", 4) == 4 && write(log, "sent", 4) == 4)
        continue;
}

void other_stream(FILE *file, FILE *log) {
    // expected-remark@+1 2 {{fwrite not clustered: the next call is on another stream}}
    while (fwrite("ping", 4, 1, file) && fwrite("sent", 4, 1, log))
        continue;
}

void other_kind(int fd) {
    // expected-remark@+1 {{it does not merge with the next call, which is send}}
    while (write(fd, "ping", 4) == 4)
        // expected-remark@+1 {{it does not merge with the next call, which is write}}
        send(fd, "pong", 4, 0);
}

void once(int fd) {
    // expected-remark@+1 {{write not clustered: it is in no loop}}
    write(fd, "head", 4);
    // expected-remark@+1 {{write not clustered: it is in no loop}}
    write(fd, "body", 4);
}
