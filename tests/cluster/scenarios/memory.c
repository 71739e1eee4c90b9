/* A scout loads early. It may neither fault nor see other values than the program would. */
#include "cases.h"

#include <sys/mman.h>

#define PAGE 4096

static void *map(size_t size, int protection, int flags, int fd) {
    void *pages = mmap(NULL, size, protection, flags, fd, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

struct node {
    struct node *next;
    long value;
};

APART static int dump_chain(int fd, const struct node *node) {
    int count = 0;
    for (; write(fd, node, sizeof *node) == sizeof *node; node = node->next)
        count++;
    return count;
}

CASE(a_write_tests_a_pointer) {
    void *ends[] = {NULL, map(PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1), (void *)-PAGE};
    struct node nodes[20] = {0};
    for (int i = 0; i < 19; i++)
        nodes[i].next = &nodes[i + 1];
    for (int i = 0; i < COUNT_OF(ends); i++) {
        nodes[19].next = ends[i];
        CHECK_EQUAL(dump_chain(new_file(O_WRONLY), nodes), 20);
        CHECK_EQUAL(errno, EFAULT);
    }
}

APART static int read_shares(int fd, char *bytes, int parts) {
    int count = 0;
    for (; read(fd, bytes + count * 100, 100 / parts + 1) > 0; parts--)
        if (++count > 50 || read(fd, bytes, 1) != 1)
            break;
    return count;
}

CASE(the_end_of_the_file_bounds_a_loop) {
    static char bytes[6000];
    int fd = new_file(O_RDWR);
    MUST(ftruncate(fd, 100));
    CHECK_EQUAL(read_shares(fd, bytes, 20), 12);
}

APART static void write_and_look(int fd, const char *mapping) {
    char byte = 1;
    for (int i = 0; i < 100; i++) {
        if (write(fd, &byte, 1) != 1)
            return;
        byte = (char)(mapping[i] + 1);
    }
}

APART static void write_ones(int fd, int count) {
    for (int i = 0; i < count; i++)
        if (write(fd, "\1", 1) != 1)
            return;
}

/* Before the first write, the page lies beyond the end of the file. */
CASE(a_mapping_shows_each_write) {
    int fd = new_file(O_RDWR);
    const char *mapping = map(PAGE, PROT_READ, MAP_SHARED, fd);
    write_and_look(fd, mapping);
    write_ones(fd, 50);
    for (int i = 0; i < 150; i++)
        CHECK_EQUAL(mapping[i], i < 100 ? i + 1 : 1);
}

APART static void write_error(int fd, int count, const int *error) {
    for (int i = 1; i <= count; i++) {
        errno = i;
        if (write(fd, "0123456789", *error) < 0)
            return;
    }
}

CASE(errno_is_read_through_a_pointer) {
    int fd = new_file(O_WRONLY);
    int *volatile error = &errno;
    volatile int count = 10;
    write_error(fd, count, error);
    write_ones(fd, 5);
    CHECK_EQUAL(file_size(fd), 60);
}
