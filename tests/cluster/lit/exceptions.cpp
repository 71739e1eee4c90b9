// With a destructor to run, each call is an invoke, and so is what may be cancelled in its place.
// RUN: %cluster %s | FileCheck %s
// RUN: %cluster -g -D_FORTIFY_SOURCE=3 %s | FileCheck %s
#include "io.h"

struct File {
    File();
    ~File();
    void put(const char *bytes, long size) const {
        // expected-remark@+1 2 {{clustered write into writev: 2 calls, across the rounds}}
        if (write(fd, bytes, size) != size)
            throw errno;
    }
    int fd;
};

// CHECK-LABEL: @records(
// CHECK-DAG: invoke {{.*}}@ferry_plan_begin(
// CHECK-DAG: invoke {{.*}}@ferry_plan_take(
// CHECK-DAG: invoke {{.*}}@write(
// CHECK-DAG: @__cxa_throw(
extern "C" void records(const char *body, int count) {
    const File file;
    for (int i = 0; i < count; i++) {
        file.put("head", 4);
        file.put(body, 100);
    }
}

// CHECK-LABEL: @copy(
// CHECK: invoke {{.*}}@ferry_plan_begin(ptr {{[^,]*}}, i32 7,
extern "C" void copy() {
    const File from;
    const File to;
    char buffer[4096];
    // expected-remark@+1 {{clustered read into copy_file_range}}
    for (ssize_t size; (size = read(from.fd, buffer, sizeof buffer)) > 0;)
        // expected-remark@+1 {{clustered write into copy_file_range}}
        if (write(to.fd, buffer, size) != size)
            throw errno;
}

// CHECK-LABEL: @seeks(
// CHECK: invoke {{.*}}@ferry_cursor_read(
// CHECK: landingpad
// CHECK: @ferry_cursor_settle(
extern "C" void seeks(const off_t *offsets, char *record) {
    const File file;
    // expected-remark@+1 2 {{clustered a loop's seeks}}
    while (lseek(file.fd, *offsets++, SEEK_SET) >= 0 && read(file.fd, record, 64) == 64)
        continue;
}
