// A read that is too long for its buffer is not planned, so that it still aborts.
// RUN: %cluster -D_FORTIFY_SOURCE=2 %s | FileCheck %s
// RUN: %clang -D_FORTIFY_SOURCE=2 %s %runtime -o %t
// RUN: %t 64 < %s | diff - %s
// RUN: not --crash %t 65 < %s 2>&1 | FileCheck %s --check-prefix=ABORT
// ABORT: buffer overflow detected
#include "io.h"

// What glibc's headers make of read, though for Clang only in later versions.
ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room);

// CHECK-DAG: @ferry_plan_begin(ptr {{[^,]*}}, i32 7,
// CHECK-DAG: @__read_chk({{.*}} 64)
int main(int count, char **words) {
    char buffer[64];
    size_t room = atoi(words[count - 1]);
    // expected-remark@+1 {{clustered read into copy_file_range}}
    for (ssize_t size; (size = __read_chk(0, buffer, room, sizeof buffer)) > 0;)
        // expected-remark@+1 {{clustered write into copy_file_range}}
        if (write(1, buffer, size) != size)
            return 1;
}
