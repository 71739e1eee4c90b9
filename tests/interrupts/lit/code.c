// RUN: %assembly -O2 %s | FileCheck %s --check-prefixes=CHECK,PROGRAM
// RUN: %assembly -O2 -fPIC -mgeneral-regs-only %s | FileCheck %s --check-prefixes=CHECK,LIBRARY
// RUN: %ir -O2 -march=skylake-avx512 %s | FileCheck %s --check-prefix=WIDE
volatile long sink;
long other(long);

// CHECK-LABEL: must_tail:
// PROGRAM: subl ${{[0-9]+}}, %fs:ferry_interrupt_own_budget@{{TPOFF|tpoff}}
// LIBRARY: ferry_interrupt_budget@{{GOTTPOFF|gottpoff}}
// CHECK: other@PLT # TAILCALL
// WIDE: ferry_probe_plain{{.*}}~{xmm31},{{.*}}~{k7}
long must_tail(long value) {
    __attribute__((musttail)) return other(value + 1);
}

// CHECK-LABEL: tail_after_loop:
// CHECK: other@PLT # TAILCALL
long tail_after_loop(long value) {
    while (sink)
        value += sink;
    return value ? other(value) : 7;
}

// CHECK-LABEL: tail_from_interpreter:
// CHECK: other@PLT # TAILCALL
long tail_from_interpreter(void) {
    static const void *const labels[] = {&&step, &&call, &&end};
step:
    sink++;
    goto *labels[sink];
call:
    return other(1);
end:
    return 0;
}

// A probe's call would overwrite what lies below the stack pointer.
// CHECK-LABEL: no_red_zone:
// CHECK-NOT: -{{[0-9]+}}(%rsp)
// CHECK: retq
long no_red_zone(void) {
    volatile long local = 1;
    while (sink)
        local++;
    return local;
}
