// RUN: %ir -O2 -fno-unroll-loops %s | %check %s
// Static functions need no probe at their start, so those that remain are the loops'.
#define LOOP __attribute__((noinline)) static void

volatile long sink;
int numbers[1 << 16];

LOOP few_rounds(void) {
    for (int i = 0; i < 5; i++)
        sink = i;
}

LOOP counted(long count) {
    for (long i = 0; i < count; i++)
        sink = i;
}

LOOP vectorised(void) {
    for (int i = 0; i < 1 << 16; i++)
        numbers[i] += 3;
}

LOOP unknown_count(void) {
    while (sink)
        ;
}

LOOP irreducible(void) {
    if (sink)
        goto second;
first:
    if (sink == 1)
        return;
second:
    if (sink != 2)
        goto first;
}

LOOP computed_goto(void) {
    static const void *const labels[] = {&&one, &&two, &&end};
one:
    sink = 1;
    goto *labels[sink];
two:
    sink = 2;
    goto *labels[sink];
end:;
}

// CHECK-LABEL: define {{.*}} @all(
// CHECK: call ferry_probe_
void all(long count) {
    few_rounds();
    counted(count);
    vectorised();
    unknown_count();
    irreducible();
    computed_goto();
}

// CHECK-LABEL: define {{.*}} @few_rounds(
// CHECK: br i1

// CHECK-LABEL: define {{.*}} @counted(
// CHECK: strip.again:
// CHECK: call ferry_probe_
// CHECK: strip.whole:
// CHECK: call ferry_probe_
// CHECK: strip.next:
// CHECK: call ferry_probe_
// CHECK: strip.entry:
// CHECK: store volatile
// CHECK: label %strip.stop

// CHECK-LABEL: define {{.*}} @vectorised(
// CHECK: strip.whole:
// CHECK: call ferry_probe_
// CHECK: strip.next:
// CHECK: call ferry_probe_
// CHECK: vector.body:
// CHECK: add nsw <4 x i32>
// CHECK: strip.again:
// CHECK: call ferry_probe_

// CHECK-LABEL: define {{.*}} @unknown_count(
// CHECK: while.cond:
// CHECK: call ferry_probe_held_
// CHECK: label %while.cond

// CHECK-LABEL: define {{.*}} @irreducible(
// CHECK: {{^(first|second):}}
// CHECK: call ferry_probe_

// CHECK-LABEL: define {{.*}} @computed_goto(
// CHECK: one:
// CHECK: call ferry_probe_held_
// CHECK: indirectgoto:
// CHECK: call ferry_probe_held_
// CHECK: indirectbr
