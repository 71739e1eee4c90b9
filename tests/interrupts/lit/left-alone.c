// RUN: %ir -O2 %s | %check %s --implicit-check-not='call void @ferry_probes_'
// RUN: %ir -O0 %s | %check %s --implicit-check-not='call void @ferry_probes_'
#include <ci_lib.h>

volatile long sink;

#define SPIN_UNTIL(value)   \
    while (sink != (value)) \
        ;

// CHECK-LABEL: define {{.*}} @whole(
FERRY_NO_PROBES void whole(void) {
    SPIN_UNTIL(10)
}

// CHECK-LABEL: define {{.*}} @part(
// CHECK: call ferry_probe_
// CHECK: icmp {{.*}}, 11
// CHECK: call ferry_probe_
// CHECK: call ferry_probe_
// CHECK: icmp {{.*}}, 12
void part(void) {
    ferry_probes_off();
    SPIN_UNTIL(11)
    ferry_probes_on();
    SPIN_UNTIL(12)
}

// CHECK-LABEL: define {{.*}} @by_the_authors_names(
// CHECK: call ferry_probe_
// CHECK: icmp {{.*}}, 13
// CHECK: call ferry_probe_
void by_the_authors_names(void) {
    instr_disable();
    SPIN_UNTIL(13)
    instr_enable();
}

// CHECK-LABEL: define {{.*}} @to_the_end(
// CHECK: call ferry_probe_
// CHECK: icmp {{.*}}, 14
void to_the_end(void) {
    ferry_probes_off();
    SPIN_UNTIL(14)
}

// CHECK-LABEL: define {{.*}} @called_by_resolver(
__attribute__((noinline)) void called_by_resolver(void) {
    SPIN_UNTIL(15)
}

// CHECK-LABEL: define {{.*}} @resolve(
void (*resolve(void))(void) {
    called_by_resolver();
    return whole;
}

void resolved(void) __attribute__((ifunc("resolve")));
