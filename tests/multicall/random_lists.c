/* Runs the lists that SEED gives, and prints all that they did. */
#include "lists.h"
#include "support/random.h"
#include "support/threads.h"
#include "world.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#define LISTS 250

/* Some lists are free of trouble, so that shortcuts also get to their ends. */
static int trouble_one_in;

static bool trouble(void) {
    return random_one_in(trouble_one_in);
}

static long random_length(void) {
    return trouble() ? 0 : 1 + random_below(random_one_in(12) ? 5000 : 120);
}

static char *random_source(long length) {
    if (trouble())
        return random_one_in(2) ? BAD_POINTER : data + DATA_BYTES - length / 2;
    return random_one_in(4) ? world_buffer : data + random_below(DATA_BYTES / 2);
}

static char *random_target(void) {
    return trouble() ? BAD_POINTER : world_buffer + random_below(WORLD_BUFFER_BYTES / 2);
}

static long random_offset(void) {
    return trouble() ? -1 - random_below(3) : random_below(random_one_in(2) ? 6000 : 100000);
}

static unsigned random_stop(void) {
    static const unsigned stops[] = {FERRY_STOP_ON_ERROR, FERRY_STOP_ON_ZERO, FERRY_STOP_ON_SHORT};
    return random_one_in(10) ? RANDOM_CHOICE(stops) : 0;
}

static void add_random_writes(void) {
    static const long numbers[] = {SYS_write, SYS_write, SYS_write, SYS_pwrite64, SYS_sendto};
    long number = RANDOM_CHOICE(numbers);
    int fd = world_any_descriptor();
    long offset = random_offset();
    int send_flags = random_one_in(2) ? MSG_NOSIGNAL : 0;
    for (int left = 1 + random_below(random_one_in(6) ? 90 : 10); left; left--) {
        long length = random_length();
        char *source = random_source(length);
        long last = number == SYS_sendto ? send_flags : offset;
        add_call(number, fd, (long)source, length, last)->flags = random_stop();
        offset += length + trouble();
        send_flags ^= trouble() ? MSG_NOSIGNAL : 0;
    }
}

static void add_random_pairs(void) {
    bool unused = random_one_in(3);
    int fd = unused || random_one_in(2) ? world_file() : world_any_descriptor();
    for (int left = 1 + random_below(14); left; left--) {
        bool reads = !random_one_in(3);
        long length = random_length();
        long offset = random_offset();
        if (unused && offset < 0)
            offset = 0;
        else if (!unused && reads && trouble())
            offset = LONG_MAX - length;
        ADD(lseek, fd, offset, SEEK_SET)->flags = unused ? FERRY_OFFSET_UNUSED : random_stop();
        char *buffer = reads ? random_target() : random_source(length);
        add_call(reads ? SYS_read : SYS_write, fd, (long)buffer, length, 0)->flags =
            unused ? 0 : random_stop();
        /* Some file systems accept that offset, and a write there would make the file endless. */
        if (offset > INT_MAX)
            ADD(lseek, fd, 0, SEEK_SET);
    }
    if (unused || random_one_in(2))
        ADD(lseek, fd, unused ? 0 : random_offset(), SEEK_SET);
}

static void add_random_relay(void) {
    char *buffer = random_target();
    int from = world_any_descriptor();
    int index = call_count;
    ADD(read, from, buffer, 1 + random_below(500))->flags = random_stop();
    int to = world_any_descriptor();
    ADD(write, to, buffer, index)->flags = FERRY_FROM_RESULT(2) | random_stop();
    add_writes(to, random_below(4), 10);
}

static unsigned add_random_copy(void) {
    int from = world_file();
    int to = random_one_in(8) ? world_any_descriptor() : world_file();
    /* Not beyond the offset of `from`: it may be the same file, and would then grow for ever. */
    lseek(to, 0, SEEK_SET);
    lseek(from, random_below(3000), SEEK_SET);
    add_copy_loop(from, to, world_buffer, 100 + random_below(2500));
    if (random_one_in(2))
        calls[1].flags &= ~FERRY_STOP_ON_SHORT;
    return FERRY_LOOP;
}

static unsigned add_random_calls(void) {
    static void (*const parts[])(void) = {add_random_writes, add_random_writes, add_random_pairs,
                                          add_random_relay};
    for (int left = 1 + random_below(6); left && call_count < 60; left--)
        RANDOM_CHOICE(parts)();
    /* Nothing may stop the list while an offset is unspecified. */
    for (int i = 0; i < call_count; i++)
        if (calls[i].flags & FERRY_OFFSET_UNUSED)
            return 0;
    return random_one_in(4) ? FERRY_STOP_ON_ERROR : 0;
}

static void *run_random_list(void *unused) {
    static const int troubles[] = {8, 40, 10000};
    trouble_one_in = RANDOM_CHOICE(troubles);
    world_open();
    unsigned flags = random_one_in(4) ? add_random_copy() : add_random_calls();
    int count = call_count;
    limit_file_size(random_one_in(4) ? random_below(random_one_in(2) ? 3000 : 100000) : -1);
    long returned = run_list(flags);
    limit_file_size(-1);

    for (const struct ferry_call *call = calls; call < calls + count; call++)
        printf("call %ld(%ld, _, %ld, %ld) flags %x: %ld, total %ld\n", call->number, call->args[0],
               call->args[2], call->args[3], call->flags, call->result, call->total);
    printf("returned %ld, SIGPIPE %d, SIGXFSZ %d\n", returned, take_signals(SIGPIPE),
           take_signals(SIGXFSZ));
    world_print_and_close();
    return unused;
}

CASE(random_lists) {
    const char *seed = getenv("SEED");
    CHECK(seed);
    random_seed(strtoul(seed, NULL, 10));
    /* A new thread has no hints that would keep it from a shortcut. */
    for (int i = 0; i < LISTS; i++)
        join_thread(start_thread(run_random_list, NULL));
}
