// Calls in different functions. With the inliner off, whatever is inlined is the pass's doing.
// RUN: %cluster -mllvm -inline-threshold=-10000 %s | FileCheck %s
#include "io.h"

int more(void);

size_t safe_read(int fd, void *buffer, size_t size) {
    for (;;) {
        // expected-remark@+2 {{read not clustered: no other call follows it}}
        // expected-remark-re@+1 {{read into copy_file_range: {{.*}} (inlined at wrappers.c:}}
        ssize_t result = read(fd, buffer, size);
        if (result >= 0 || errno != EINTR)
            return result;
    }
}

size_t full_write(int fd, const char *bytes, size_t size) {
    size_t total = 0;
    while (total < size) {
        // expected-remark@+3 {{write not clustered: no other call follows it}}
        // expected-remark@+2 {{clustered write into copy_file_range}}
        // expected-remark@+1 2 {{clustered write into writev: 2 calls (inlined at wrappers.c:}}
        ssize_t written = write(fd, bytes + total, size - total);
        if (written < 0 && errno == EINTR)
            continue;
        if (written == 0)
            errno = ENOSPC;
        if (written <= 0)
            break;
        total += written;
    }
    return total;
}

// CHECK-LABEL: @copy(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 7,
int copy(int from, int to, char *buffer, size_t room) {
    for (;;) {
        // expected-remark@+1 {{inlined safe_read}}
        size_t size = safe_read(from, buffer, room);
        if (size == 0 || size == (size_t)-1)
            return size;
        // expected-remark@+1 {{inlined full_write}}
        if (full_write(to, buffer, size) != size)
            return -1;
    }
}

// CHECK-LABEL: @records(
// CHECK: @ferry_plan_begin(ptr {{[^,]*}}, i32 0,
void records(int fd, char *body, size_t size) {
    // expected-remark@+1 2 {{inlined full_write}}
    while (full_write(fd, "head", 4) == 4 && full_write(fd, body, size) == size && more())
        continue;
}

// CHECK-LABEL: @without_neighbour(
// CHECK: @full_write(
void without_neighbour(int fd) {
    while (more())
        full_write(fd, "ping", 4);
}

struct sink {
    int fd;
    long (*put)(struct sink *, const char *, size_t);
};

long put_to_file(struct sink *sink, const char *bytes, size_t size) {
    // expected-remark@+2 {{write not clustered: it is in no loop}}
    // expected-remark@+1 2 {{clustered write into writev: 2 calls}}
    return write(sink->fd, bytes, size);
}

struct sink standard_output = {1, put_to_file};

// CHECK-LABEL: @through_a_pointer(
// CHECK-DAG: icmp eq ptr {{.*}}@put_to_file
// CHECK-DAG: @ferry_plan_begin(
// CHECK-DAG: call i64 %
void through_a_pointer(struct sink *sink, char *body) {
    // expected-remark@+1 2 {{inlined put_to_file, for when the pointer leads to it}}
    while (sink->put(sink, "head", 4) == 4 && sink->put(sink, body, 100) == 100 && more())
        continue;
}
