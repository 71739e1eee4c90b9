// The usual spellings of a copy loop. Its plan has the operation 7.
// RUN: %cluster %s | FileCheck %s
// RUN: %cluster -Os %s | FileCheck %s
// RUN: %cluster -O1 %s | FileCheck %s
// RUN: %cluster -O3 -D_FORTIFY_SOURCE=3 -g %s | FileCheck %s
#include "io.h"

// CHECK-LABEL: @plain(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 7,
int plain(int from, int to) {
    char buffer[4096];
    int size;
    // expected-remark@+1 {{clustered read into copy_file_range}}
    while ((size = read(from, buffer, sizeof buffer)) > 0)
        // expected-remark@+1 {{clustered write into copy_file_range}}
        if (write(to, buffer, size) != size)
            return -1;
    return size;
}

// CHECK-LABEL: @careful(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 7,
long careful(int from, int to) {
    static char buffer[4096];
    for (long total = 0;;) {
        // expected-remark@+1 {{clustered read into copy_file_range}}
        ssize_t size = read(from, buffer, sizeof buffer);
        if (size == -1 && errno == EINTR)
            continue;
        if (size <= 0)
            return size ? -1 : total;
        total += size;
        char *at = buffer;
        do {
            // expected-remark@+1 {{clustered write into copy_file_range}}
            ssize_t written = write(to, at, size);
            if (written >= 0) {
                size -= written;
                at += written;
            } else if (errno != EINTR) {
                return -1;
            }
        } while (size > 0);
    }
}

// CHECK-LABEL: @limited(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 7,
size_t limited(int from, int to, size_t left) {
    char buffer[4096];
    while (left) {
        // expected-remark@+1 {{clustered read into copy_file_range}}
        ssize_t size = read(from, buffer, left < sizeof buffer ? left : sizeof buffer);
        // expected-remark@+1 {{clustered write into copy_file_range}}
        if (size <= 0 || write(to, buffer, size) != size)
            break;
        left -= size;
    }
    return left;
}

long copied;

// CHECK-LABEL: @on_the_heap(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 7,
void on_the_heap(int from, int to, size_t room) {
    char *buffer = malloc(room);
    // expected-remark@+1 {{clustered read into copy_file_range}}
    for (ssize_t size; (size = read(from, buffer, room)) > 0; copied += size) {
        for (ssize_t done = 0, written; done < size; done += written)
            // expected-remark@+1 {{clustered write into copy_file_range}}
            if ((written = write(to, buffer + done, size - done)) < 0)
                exit(1);
    }
    free(buffer);
}

struct job {
    int from, to;
    char buffer[4096];
};

// CHECK-LABEL: @until_short(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 7,
void until_short(struct job *job) {
    ssize_t size;
    do {
        // expected-remark@+1 {{clustered read into copy_file_range}}
        size = read(job->from, job->buffer, sizeof job->buffer);
        // expected-remark@+1 {{clustered write into copy_file_range}}
        if (size > 0 && write(job->to, job->buffer, size) < 0)
            return;
    } while (size == sizeof job->buffer);
}
