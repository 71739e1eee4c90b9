// Neighbouring calls of each kind. The second argument of ferry_plan_begin is the operation.
// RUN: %cluster %s | FileCheck %s
// RUN: %cluster -D_FILE_OFFSET_BITS=64 -fPIC %s | FileCheck %s
#include "io.h"

// CHECK-LABEL: @writes(
// CHECK-DAG: @ferry_plan_begin(ptr {{[^,]*}}, i32 0,
// CHECK-DAG: @ferry_plan_add({{.*}}, i64 16,
// CHECK-DAG: @ferry_plan_add({{.*}}, i64 100,
// CHECK-DAG: @ferry_plan_add({{.*}}, i64 8,
// CHECK-DAG: @ferry_plan_run(
// CHECK-DAG: @ferry_plan_take({{.*}}, i64 16,
// CHECK-DAG: @ferry_plan_take({{.*}}, i64 100,
// CHECK-DAG: @ferry_plan_take({{.*}}, i64 8,
// The program's own calls and checks stay.
// CHECK-DAG: @write({{.*}} 16)
// CHECK-DAG: @write({{.*}} 100)
// CHECK-DAG: @write({{.*}} 8)
// CHECK-DAG: @perror(
int writes(int fd, char *(*next)(void)) {
    for (char *record; (record = next());) {
        // expected-remark@+1 {{clustered write into writev: 3 calls}}
        if (write(fd, record, 16) != 16)
            return 1;
        // expected-remark@+1 {{clustered write into writev: 3 calls}}
        if (write(fd, record + 64, 100) < 0) {
            perror("body");
            return 2;
        }
        // expected-remark@+1 {{clustered write into writev: 3 calls}}
        write(fd, "trailer\n", 8);
    }
    return 0;
}

// CHECK-LABEL: @sends(
// CHECK-DAG: @ferry_plan_begin(ptr {{[^,]*}}, i32 1,
// CHECK-DAG: @ferry_plan_add({{.*}}, i64 4, i64 16384,
void sends(int fd, char *(*next)(size_t *)) {
    size_t size;
    for (char *body; (body = next(&size));) {
        // expected-remark@+1 {{clustered send into sendmsg: 2 calls}}
        if (send(fd, "head", 4, MSG_NOSIGNAL) == -1)
            break;
        // expected-remark@+1 {{clustered send into sendmsg: 2 calls}}
        if (send(fd, body, size, MSG_NOSIGNAL) == -1)
            break;
    }
}

// CHECK-LABEL: @pwrites(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 2,
void pwrites(int fd, char *head, char *body, off_t (*next)(void)) {
    for (off_t at; (at = next());) {
        // expected-remark@+1 {{clustered pwrite into pwritev: 2 calls}}
        if (pwrite(fd, head, 16, at) != 16)
            break;
        // expected-remark@+1 {{clustered pwrite into pwritev: 2 calls}}
        if (pwrite(fd, body, 100, at + 16) != 100)
            break;
    }
}

// CHECK-LABEL: @fwrites(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 3,
void fwrites(FILE *file, char *plane, int width, int stride, int height) {
    for (int row = 0; row < height; row++)
        // expected-remark@+1 {{clustered fwrite into one fwrite: 1 call, across the rounds}}
        fwrite(plane + row * stride, width, 1, file);
}

// CHECK-LABEL: @reads(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 5,
void reads(int fd, char *head, char *body, int (*use)(void)) {
    do {
        // expected-remark@+1 {{clustered read into readv: 2 calls}}
        if (read(fd, head, 16) != 16)
            break;
        // expected-remark@+1 {{clustered read into readv: 2 calls}}
        if (read(fd, body, 100) != 100)
            break;
    } while (use());
}

// CHECK-LABEL: @preads(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 6,
void preads(int fd, char *head, char *body, off_t (*next)(void)) {
    for (off_t at; (at = next());) {
        // expected-remark@+1 {{clustered pread into preadv: 2 calls}}
        if (pread(fd, head, 16, at) != 16)
            break;
        // expected-remark@+1 {{clustered pread into preadv: 2 calls}}
        if (pread(fd, body, 100, at + 16) != 100)
            break;
    }
}
