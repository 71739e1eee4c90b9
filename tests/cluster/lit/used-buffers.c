// Reads whose bytes the program needs before the next call.
// RUN: %cluster %s | FileCheck %s --implicit-check-not=@ferry_
// CHECK: @read(
#include "io.h"

void show(char *bytes);

void changed(int from, int to, char *buffer) {
    // expected-remark@+1 {{read not clustered: a store that another thread or process may see}}
    for (ssize_t size; (size = read(from, buffer, 4096)) > 0;) {
        buffer[0] ^= 1;
        // expected-remark@+1 {{write not clustered}}
        if (write(to, buffer, size) != size)
            return;
    }
}

long summed_before_the_write(int from, int to) {
    char buffer[4096];
    long sum = 0;
    // expected-remark@+1 {{read not clustered: code that may use the buffer}}
    for (ssize_t size; (size = read(from, buffer, sizeof buffer)) > 0;) {
        sum += buffer[0];
        // expected-remark@+1 {{write not clustered}}
        if (write(to, buffer, size) != size)
            break;
    }
    return sum;
}

void shown_after_the_write(int from, int to) {
    char buffer[4096];
    // expected-remark@+1 {{it starts no copy loop: after the write, a call of show comes before}}
    for (ssize_t size; (size = read(from, buffer, sizeof buffer)) > 0;) {
        // expected-remark@+1 {{write not clustered: a call of show comes before the next call}}
        if (write(to, buffer, size) != size)
            return;
        show(buffer);
    }
}

void answered(int from, int to) {
    char buffer[4096];
    // expected-remark@+1 {{read not clustered: the next call has another buffer}}
    while (read(from, buffer, sizeof buffer) > 0)
        // expected-remark@+1 {{write not clustered}}
        write(to, "ok\n", 3);
}

void length_first(int fd, char *body) {
    // expected-remark@+1 {{read not clustered: code that depends on the bytes that were read}}
    for (uint32_t size; read(fd, &size, sizeof size) == sizeof size; show(body))
        // expected-remark@+1 {{read not clustered: a call of show}}
        if (read(fd, body, size) != size)
            return;
}
