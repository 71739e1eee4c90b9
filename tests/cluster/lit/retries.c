// Loops that only finish a call do not keep it from its neighbours.
// RUN: %cluster %s | FileCheck %s
#include "io.h"

int more(void);

// CHECK-LABEL: @by_pointer_and_by_index(
// CHECK: @ferry_plan_begin(
void by_pointer_and_by_index(int fd, char *head, size_t head_size, char *body, size_t body_size) {
    while (more()) {
        char *at = head;
        for (size_t left = head_size; left > 0;) {
            // expected-remark@+1 {{clustered write into writev: 2 calls}}
            ssize_t written = write(fd, at, left);
            if (written < 0 && errno == EINTR)
                continue;
            if (written < 0)
                return;
            at += written;
            left -= written;
        }
        for (size_t done = 0; done < body_size;) {
            // expected-remark@+1 {{clustered write into writev: 2 calls}}
            int written = write(fd, body + done, body_size - done);
            if (written <= 0)
                return;
            done += written;
        }
    }
}

// CHECK-LABEL: @interrupted(
// CHECK: @ferry_plan_begin(
void interrupted(int fd, char *record) {
    while (more()) {
        ssize_t written;
        do
            // expected-remark@+1 {{clustered write into writev: 2 calls}}
            written = write(fd, record, 4);
        while (written == -1 && errno == EINTR);
        // expected-remark@+1 {{clustered write into writev: 2 calls}}
        if (written != 4 || TEMP_FAILURE_RETRY(write(fd, record + 8, 4)) != 4)
            return;
    }
}

// CHECK-LABEL: @alone(
// CHECK-NOT: call {{.*}}@ferry_
void alone(int fd, char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        // expected-remark@+1 {{write not clustered: no other call follows it if it succeeds}}
        ssize_t written = write(fd, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return;
        done += written < 0 ? 0 : written;
    }
}
