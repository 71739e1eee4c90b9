// RUN: %ir -O2 %s | %check %s
#include <setjmp.h>

#define APART __attribute__((noinline))

volatile long sink;

APART static void leaf(void) {
    sink = 1;
}

// CHECK-LABEL: define {{.*}} @external(
// CHECK: call ferry_probe_
// CHECK: call {{.*}} @leaf(
// CHECK-LABEL: define {{.*}} @leaf(
void external(void) {
    leaf();
}

static void taken(void) {
    sink = 2;
}

// CHECK-LABEL: define {{.*}} @indirect(
// CHECK: call ferry_probe_
// CHECK: call void %function(
// CHECK-LABEL: define {{.*}} @taken(
// CHECK: call ferry_probe_
void indirect(void (*function)(void (*)(void))) {
    function(taken);
}

// CHECK-LABEL: define {{.*}} @recursive(
// CHECK: call ferry_probe_
// CHECK: call void @recursive.{{[0-9]+}}(
void recursive(void) {
    if (sink)
        recursive();
    sink = 3;
}

APART static void pong(void);

APART static void ping(void) {
    if (sink)
        pong();
    sink = 4;
}

static void pong(void) {
    ping();
    sink = 5;
}

// One probe is enough for the cycle.
// CHECK-LABEL: define {{.*}} @mutual(
// CHECK: call ferry_probe_
// CHECK-LABEL: define {{.*}} @ping(
// CHECK: call ferry_probe_
void mutual(void) {
    ping();
}

// CHECK-LABEL: define {{.*}} @jumped_to(
// CHECK: call ferry_probe_
// CHECK: call i32 @_setjmp(
// CHECK: call ferry_probe_
int jumped_to(jmp_buf place) {
    return setjmp(place);
}

// The private copy comes last. The call that ends the recursion passes no probe.
// CHECK-LABEL: define internal {{.*}} @recursive.{{[0-9]+}}(
// CHECK: br i1
// CHECK: call ferry_probe_
// CHECK: call void @recursive.{{[0-9]+}}(
