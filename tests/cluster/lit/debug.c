// A debugger finds the scout and the results at the lines of their calls. The pass also has a name.
// RUN: clang -O2 -g -S -emit-llvm %s -o - | %opt | FileCheck %s
// A second run, as in a link, adds no second scout.
// RUN: clang -O2 -g -S -emit-llvm %s -o - | %opt | %opt | grep 'call.*@ferry_plan_begin' | count 1
#include "io.h"

int more(void);

// CHECK-DAG: @ferry_plan_begin({{.*}} !dbg ![[FIRST:[0-9]+]]
// CHECK-DAG: @ferry_plan_take({{.*}}i64 4, {{.*}} !dbg ![[FIRST]]
// CHECK-DAG: @ferry_plan_take({{.*}}i64 5, {{.*}} !dbg ![[SECOND:[0-9]+]]
void records(int fd) {
    do {
        // CHECK-DAG: ![[FIRST]] = !DILocation(line: [[@LINE+1]],
        write(fd, "head", 4);
        // CHECK-DAG: ![[SECOND]] = !DILocation(line: [[@LINE+1]],
        write(fd, "body\n", 5);
    } while (more());
}
