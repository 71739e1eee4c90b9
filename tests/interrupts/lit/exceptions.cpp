// RUN: %ir -O2 %s | FileCheck %s
volatile long sink;
void may_throw();

// A budget in a register goes to memory before each invoke, even of a function that has no use for
// it, and comes back on both ways.
// CHECK-LABEL: define {{.*}} @retry(
// CHECK: call ferry_probe_held_
// CHECK: asm sideeffect "movl $0, %fs:
// CHECK-NEXT: invoke void @_Z9may_throwv(
// CHECK: asm sideeffect "movl %fs:
// CHECK: landingpad
// CHECK-NEXT: catch
// CHECK-NEXT: asm sideeffect "movl %fs:
// CHECK: icmp eq i64 {{.*}}, 2
// CHECK: asm sideeffect "movl $0, %fs:
// CHECK-NEXT: invoke {{.*}} @_Znwm(
extern "C" void retry() {
    while (sink) {
        try {
            if (__builtin_expect(sink == 1, 0))
                may_throw();
            if (__builtin_expect(sink == 2, 0))
                sink = reinterpret_cast<long>(operator new(sink));
        } catch (...) {
        }
    }
}
