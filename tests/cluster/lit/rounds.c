// Calls of several rounds of a loop, with the code that prepares them.
// RUN: %cluster %s | FileCheck %s
// RUN: %cluster -D_FORTIFY_SOURCE=2 %s | FileCheck %s
// RUN: %cluster -D_FORTIFY_SOURCE=3 -g %s | FileCheck %s
#include "io.h"

struct chunk {
    char *bytes;
    size_t size;
};

// The scout prints into its own copy, which the plan stages (the last argument).
// CHECK-LABEL: @printed_header(
// CHECK-DAG: %[[PLAN:[^ ]+]] = {{.*}}@ferry_plan_begin(
// CHECK-DAG: snprintf{{(_chk)?}}(ptr {{[^,]*}}%[[PLAN]],
// CHECK-DAG: @ferry_plan_add({{.*}}%[[PLAN]], {{.*}}%[[PLAN]], {{.*}}, i32 1)
void printed_header(int fd, struct chunk *chunks, int count) {
    for (int i = 0; i < count; i++) {
        char header[32];
        int size = snprintf(header, sizeof header, "%zx\r\n", chunks[i].size);
        // expected-remark@+1 {{clustered write into writev: 2 calls, across the rounds of a loop}}
        if (write(fd, header, size) != size)
            return;
        // expected-remark@+1 {{clustered write into writev: 2 calls, across the rounds of a loop}}
        if (write(fd, chunks[i].bytes, chunks[i].size) < 0)
            return;
    }
}

// What the scout has loaded from the caller's memory, the program does not load again.
// CHECK-LABEL: @binary_header(
// CHECK-DAG: @ferry_plan_note(
// CHECK-DAG: @ferry_plan_recall(
void binary_header(int fd, struct chunk *chunks, int count) {
    for (int i = 0; i < count; i++) {
        uint32_t header[2] = {i, __builtin_bswap32(chunks[i].size)};
        // expected-remark@+1 {{clustered write into writev: 2 calls, across the rounds of a loop}}
        if (write(fd, header, sizeof header) != sizeof header)
            return;
        // expected-remark@+1 {{clustered write into writev: 2 calls, across the rounds of a loop}}
        if (write(fd, chunks[i].bytes, chunks[i].size) < 0)
            return;
    }
}

int output;

// CHECK-LABEL: @lines(
// CHECK: @ferry_plan_touch(
void lines(char **texts) {
    for (; *texts; texts++) {
        // expected-remark@+1 {{clustered write into writev: 2 calls, across the rounds of a loop}}
        if (write(output, *texts, strlen(*texts)) < 0)
            return;
        // expected-remark@+1 {{clustered write into writev: 2 calls, across the rounds of a loop}}
        if (write(output, "\n", 1) < 0)
            return;
    }
}

long sent;

// Another thread could see the counter lag, so the plan is for one thread (the last argument).
// CHECK-LABEL: @counted(
// CHECK: @ferry_plan_begin({{.*}}, i32 1)
void counted(int fd, int count) {
    for (int i = 0; i < count; i++)
        // expected-remark@+1 {{clustered write into writev: 1 call, across the rounds of a loop}}
        sent += write(fd, "ping\n", 5);
}

// CHECK-LABEL: @sum(
// CHECK: @ferry_plan_take({{.*}}, i64 4, i32 1)
long sum(int fd) {
    long total = 0;
    // expected-remark@+1 {{clustered read into readv: 1 call, across the rounds of a loop}}
    for (int number; read(fd, &number, sizeof number) == sizeof number;)
        total += number;
    return total;
}

// CHECK-LABEL: @rows(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 5,
void rows(int fd, char **starts, int width, int height) {
    for (int row = 0; row < height; row++)
        // expected-remark@+1 {{clustered read into readv: 1 call, across the rounds of a loop}}
        if (read(fd, starts[row], width) != width)
            return;
}
