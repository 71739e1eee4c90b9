// Loops of seeks, and where the kernel must be told the offset.
// RUN: %cluster %s | FileCheck %s
// RUN: %cluster -D_FORTIFY_SOURCE=3 -g %s | FileCheck %s
#include "io.h"

int use(char *record);
void use_descriptor(int fd);

// The caller may use the offset.
// CHECK-LABEL: @seek_and_read(
// CHECK-DAG: @ferry_cursor_seek(
// CHECK-DAG: @ferry_cursor_read(
// CHECK-DAG: @ferry_cursor_settle(
long seek_and_read(int fd, off_t *offsets, int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
        char record[64];
        // expected-remark@+1 2 {{clustered a loop's seeks and transfers into pread or pwrite}}
        if (lseek(fd, offsets[i], SEEK_SET) < 0 || read(fd, record, 64) != 64)
            return -1;
        total += record[0];
    }
    return total;
}

// CHECK-LABEL: @seek_and_write_all(
// CHECK-DAG: @ferry_cursor_seek(
// CHECK-DAG: @ferry_cursor_write(
void seek_and_write_all(int fd, off_t *offsets, int count, char *record) {
    for (int i = 0; i < count; i++) {
        // expected-remark@+1 {{clustered a loop's seeks}}
        if (lseek(fd, offsets[i], SEEK_SET) != offsets[i])
            return;
        for (ssize_t done = 0, written; done < 64; done += written)
            // expected-remark@+1 {{clustered a loop's seeks}}
            if ((written = write(fd, record + done, 64 - done)) < 0)
                return;
    }
}

// No other function has this descriptor.
// CHECK-LABEL: @own_descriptor(
// CHECK: @ferry_cursor_seek({{.*}}, i32 1)
void own_descriptor(off_t *offsets, char *record) {
    int fd = open("table", O_RDONLY);
    // expected-remark@+1 2 {{clustered a loop's seeks}}
    while (lseek(fd, *offsets++, SEEK_SET) >= 0 && read(fd, record, 64) == 64)
        use(record);
    close(fd);
}

// CHECK-LABEL: @offset_used_afterwards(
// CHECK: @ferry_cursor_settle(
// CHECK-NEXT: @use_descriptor(
void offset_used_afterwards(int fd, off_t *offsets, char *record) {
    // expected-remark@+1 2 {{clustered a loop's seeks}}
    while (lseek(fd, *offsets++, SEEK_SET) >= 0 && read(fd, record, 64) == 64)
        continue;
    use_descriptor(fd);
}

// CHECK-LABEL: @offset_used_in_each_round(
// CHECK-NOT: call {{.*}}@ferry_
void offset_used_in_each_round(int fd, off_t *offsets, char *record) {
    // expected-remark@+1 {{lseek not clustered: a call of use_descriptor may use the offset}}
    while (lseek(fd, *offsets++, SEEK_SET) >= 0) {
        // expected-remark@+1 {{read not clustered: a call of use_descriptor comes before}}
        if (read(fd, record, 64) == 64)
            use_descriptor(fd);
        else
            return;
    }
}

void relative(int fd, char *record) {
    // expected-remark@+1 {{lseek not clustered: it is not from the start of the file}}
    while (lseek(fd, 100, SEEK_CUR) >= 0)
        // expected-remark@+1 {{it does not merge with the next call, which is lseek}}
        if (read(fd, record, 64) != 64)
            return;
}
