// The kernel copies the file, and yet the buffer ends as the loop would have left it.
// RUN: %clang %s %runtime -o %t
// RUN: clang -O2 %s -o %t.plain
// RUN: seq 100000 > %t.in
// After a limit, and at the end of the file, where a short read leaves part of the round before.
// RUN: strace -o %t.log %t 100 < %t.in > %t.out 2> %t.buffer
// RUN: FileCheck %s < %t.log
// RUN: %t.plain 100 < %t.in > %t.plain.out 2> %t.plain.buffer
// RUN: cmp %t.out %t.plain.out && cmp %t.buffer %t.plain.buffer
// RUN: strace -o %t.log %t 1000 < %t.in > %t.out 2> %t.buffer
// RUN: FileCheck %s < %t.log
// RUN: %t.plain 1000 < %t.in > %t.plain.out 2> %t.plain.buffer
// RUN: cmp %t.out %t.in && cmp %t.buffer %t.plain.buffer
// CHECK: copy_file_range({{.*}}) = {{[1-9]}}
#include "io.h"

int main(int count, char **words) {
    char buffer[4096];
    for (int rounds = atoi(words[count - 1]); rounds > 0; rounds--) {
        ssize_t size = read(0, buffer, sizeof buffer);
        if (size <= 0 || write(1, buffer, size) != size)
            break;
    }
    return !fwrite(buffer, sizeof buffer, 1, stderr);
}
