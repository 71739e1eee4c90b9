/* No switch, signal or trip home changes a register. */
#include "futex.h"
#include "machine_state.h"
#include "pairs.h"
#include "steps.h"

#include <cpuid.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define THREADS 4

/* Places in the xsave area. */
#define X87_CONTROL 0
#define MXCSR 24
#define XMM 160
#define XMM_SIZE 256
#define PARTS_IN_USE 512

static struct part {
    unsigned offset;
    unsigned size;
} parts[8] = {{XMM, XMM_SIZE}};

static unsigned char enabled_parts;

/* Once, because a virtual machine takes long over cpuid. */
__attribute__((constructor)) static void find_parts(void) {
    unsigned enabled;
    unsigned unused;
    __asm__("xgetbv" : "=a"(enabled), "=d"(unused) : "c"(0));
    enabled_parts = enabled & VECTOR_PARTS;
    for (int part = 2; part < COUNT_OF(parts); part++) {
        if (enabled_parts & 1 << part)
            __cpuid_count(0xd, part, parts[part].size, parts[part].offset, unused, unused);
    }
}

static void scramble(void *bytes, size_t size, unsigned *seed) {
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = rand_r(seed);
}

static void invent_state(struct machine_state *state, unsigned seed) {
    *state = (struct machine_state){0};
    unsigned rounding = seed % 4;
    const unsigned short x87_control = 0x37f | rounding << 10;
    const unsigned mxcsr = 0x9f80 | rounding << 13 | seed % 64;
    memcpy(state->vectors + X87_CONTROL, &x87_control, sizeof x87_control);
    memcpy(state->vectors + MXCSR, &mxcsr, sizeof mxcsr);
    state->vectors[PARTS_IN_USE] = enabled_parts;
    for (int part = 0; part < COUNT_OF(parts); part++)
        scramble(state->vectors + parts[part].offset, parts[part].size, &seed);
    scramble(state->general, sizeof state->general, &seed);
    scramble(state->red_zone, sizeof state->red_zone, &seed);
}

static void expect_same_vectors(const struct machine_state *now, const struct machine_state *before,
                                struct part part) {
    if (memcmp(now->vectors + part.offset, before->vectors + part.offset, part.size) != 0)
        FAIL("the xsave area changed in the %u bytes from %u", part.size, part.offset);
}

static void expect_same(const struct machine_state *now, const struct machine_state *before,
                        enum general first) {
    for (enum general i = first; i < GENERALS; i++)
        CHECK_EQUAL(now->general[i], before->general[i]);
    CHECK_EQUAL(memcmp(now->red_zone, before->red_zone, sizeof now->red_zone), 0);
    expect_same_vectors(now, before, (struct part){X87_CONTROL, 2});
    expect_same_vectors(now, before, (struct part){MXCSR, 4});
    for (int part = 0; part < COUNT_OF(parts); part++)
        expect_same_vectors(now, before, parts[part]);
}

/* `words` are the call's number and its first four arguments. */
static long checked_call(unsigned seed, const long words[5]) {
    struct machine_state before;
    invent_state(&before, seed);
    before.general[RAX] = words[0];
    memcpy(&before.general[RDI], words + 1, 4 * sizeof *words);
    struct machine_state now = before;
    call_with_state(&now);
    expect_same(&now, &before, RDI);
    return now.general[RAX];
}

#define CALL(...) checked_call(seed++, (long[5]){__VA_ARGS__})

static void block_in_each_way(int index) {
    struct pair pair = unix_pair(SOCK_STREAM);
    set_time_limit(pair.near, SO_RCVTIMEO, 1);
    const struct timespec time = {0, 200000};
    int word = 0;
    unsigned seed = index * 1001;
    for (int round = 0; round < 10; round++) {
        CHECK_EQUAL(CALL(SYS_nanosleep, (long)&time), 0);
        CHECK_EQUAL(CALL(SYS_futex, (long)&word, FUTEX_WAIT_PRIVATE, 0, (long)&time), -ETIMEDOUT);
        CHECK_EQUAL(CALL(SYS_read, pair.near, (long)&word, 1), -EAGAIN);
        CHECK_EQUAL(CALL(SYS_poll, 0, 0, 1), 0);
        CHECK_EQUAL(CALL(SYS_sched_yield), 0);
        CHECK_EQUAL(CALL(SYS_sigaltstack), 0); /* at home */
        signal_own_thread_after(CLOCK_MONOTONIC, 200);
        REPEAT_UNTIL(signals_here > round, CALL(SYS_poll, 0, 0, 1));
    }
}

SOLO_SCENARIO(registers_survive_blocking_calls) {
    count_signal(SIGUSR1, 0);
    run_threads(THREADS, block_in_each_way);
}

static void spin_until_signal(unsigned seed, long delay_us) {
    struct machine_state before;
    invent_state(&before, seed);
    struct machine_state now = before;
    signals_here = 0;
    signal_own_thread_after(CLOCK_MONOTONIC, delay_us);
    spin_with_state(&now);
    expect_same(&now, &before, RAX);
}

static void spin_briefly(int index) {
    for (int round = 0; round < 200; round++)
        spin_until_signal((index * 1001) + round, 1 + (round * 3));
}

SOLO_SCENARIO(registers_survive_a_signal_into_a_computation) {
    count_signal(SIGUSR1, 0);
    run_threads(2, spin_briefly);
}

static void spin_or_sleep(int index) {
    for (int round = 0; round < 3; round++) {
        if (index % 2)
            pause_ms(SHORT_MS);
        else
            spin_until_signal((index * 1001) + round, 2 * SHORT_MS * 1000);
    }
}

SOLO_SCENARIO(registers_survive_the_watchdog) {
    count_signal(SIGUSR1, 0);
    run_threads(THREADS, spin_or_sleep);
}
