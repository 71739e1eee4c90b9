#include "world.h"

#include "base/hash.h"
#include "lists.h"
#include "support/random.h"
#include "support/sockets.h"
#include "support/text_files.h"

#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/statfs.h>

char world_buffer[WORLD_BUFFER_BYTES];

/* The files come first. */
static struct {
    int fd;
    int view; /* shows what was written, or is -1 */
} members[32];
static int member_count;
static int file_count;

static void add(int fd, int view) {
    members[member_count].fd = fd;
    members[member_count++].view = view;
}

static int reopen(int fd, int flags) {
    return open(FORMAT("/proc/self/fd/%d", fd), flags);
}

/* A file system that refuses the flags leaves a bad descriptor, which is a case too. */
static void add_file(int fd, int flags) {
    add(reopen(fd, flags), fd);
}

static void add_pipe(int flags, bool broken) {
    int ends[2];
    MUST(pipe2(ends, O_NONBLOCK | flags));
    MUST(fcntl(ends[1], F_SETPIPE_SZ, 8192));
    if (broken)
        close(ends[0]);
    add(ends[1], broken ? -1 : ends[0]);
}

static void add_socket(int type, bool broken) {
    int ends[2];
    MUST(socketpair(AF_UNIX, type | SOCK_NONBLOCK, 0, ends));
    /* How much a stream holds depends on the sizes of the sends, so it must never fill. */
    set_option(ends[1], SOL_SOCKET, SO_SNDBUF, 1 << 20);
    if (broken)
        close(ends[0]);
    add(ends[1], broken ? -1 : ends[0]);
}

/* On a small disk, leaves so little room that the calls often run out of it. */
static void add_ballast(void) {
    struct statfs disk;
    MUST(statfs(".", &disk));
    long size = (long)(disk.f_bavail * disk.f_bsize) - random_below(60000);
    if (disk.f_blocks * disk.f_bsize <= DATA_BYTES)
        add(new_file(size, 0), -1);
}

void world_open(void) {
    memset(world_buffer, 0, sizeof world_buffer);
    member_count = 0;
    add_file(new_file(random_below(200000), 0), O_RDWR);
    add(dup(members[0].fd), -1);
    add(reopen(members[0].fd, O_RDWR), -1);
    add_file(new_file(random_below(100000), 0), O_RDWR);
    add_file(new_file(0, 0), O_RDWR);
    add_file(new_file(random_below(5000), 0), O_WRONLY);
    add_file(new_file(random_below(50000), 0), O_RDONLY);
    add_file(new_file(random_below(5000), 0), O_RDWR | O_APPEND);
    add_file(new_file(8192, 0), O_RDWR | O_DIRECT);
    int sealed = MUST(memfd_create("sealed", MFD_ALLOW_SEALING));
    MUST(ftruncate(sealed, random_below(9000)));
    MUST(fcntl(sealed, F_ADD_SEALS, F_SEAL_GROW));
    add_file(sealed, O_RDWR);
    file_count = member_count;

    add_pipe(0, false);
    add_pipe(0, true);
    add_pipe(O_DIRECT, false);
    add_socket(SOCK_STREAM, false);
    add_socket(SOCK_STREAM, true);
    add_socket(SOCK_DGRAM, false);
    add_socket(SOCK_SEQPACKET, false);
    add(MUST(open("/dev/null", O_RDWR)), -1);
    add(MUST(eventfd(0, EFD_NONBLOCK)), -1);
    add(-1, -1);
    add_ballast();
}

int world_any_descriptor(void) {
    return members[random_below(member_count)].fd;
}

int world_file(void) {
    return members[random_below(random_one_in(2) ? 5 : file_count)].fd;
}

static uint64_t hash_bytes(uint64_t hash, const char *bytes, long length) {
    for (long i = 0; i < length; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + i, length - i < 8 ? length - i : 8);
        hash = hash_mix(hash, word);
    }
    return hash_mix(hash, length);
}

static uint64_t hash_input(int fd) {
    static char bytes[DATA_BYTES];
    uint64_t hash = 0;
    for (long length; (length = read(fd, bytes, sizeof bytes)) > 0;)
        hash = hash_bytes(hash, bytes, length);
    return hash;
}

void world_print_and_close(void) {
    for (int i = 0; i < member_count; i++) {
        printf("descriptor %d: offset %ld, contents %lx\n", i, offset_of(members[i].fd),
               hash_input(members[i].view));
        close(members[i].fd);
        close(members[i].view);
    }
    printf("buffer %lx\n", hash_bytes(0, world_buffer, sizeof world_buffer));
}
