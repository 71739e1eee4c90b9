/* Radix sort of 32-bit keys, least significant digit first. */
#include "team.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { KEYS = 1 << 21, ROUNDS = 24, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static uint32_t unsorted[KEYS], keys[KEYS], spare[KEYS];
static uint32_t places[MOST_THREADS][DIGITS];

void kernel_prepare(void) {
    for (size_t i = 0; i < KEYS; i++)
        unsorted[i] = (uint32_t)random_at(i);
}

static void turn_counts_into_places(void) {
    uint32_t place = 0;
    int threads = team_size();
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int thread = 0; thread < threads; thread++) {
            uint32_t count = places[thread][digit];
            places[thread][digit] = place;
            place += count;
        }
    }
}

static void sort_by_digit(int thread, const uint32_t *from, uint32_t *to, int shift) {
    struct range own = team_share(thread, KEYS);
    memset(places[thread], 0, sizeof places[thread]);
    for (size_t i = own.begin; i < own.end; i++)
        places[thread][(from[i] >> shift) % DIGITS]++;
    if (team_wait())
        turn_counts_into_places();
    team_wait();
    for (size_t i = own.begin; i < own.end; i++)
        to[places[thread][(from[i] >> shift) % DIGITS]++] = from[i];
    team_wait();
}

void kernel_work(int thread) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
            sort_by_digit(thread, shift ? keys : unsorted, spare, shift);
            sort_by_digit(thread, spare, keys, shift + DIGIT_BITS);
        }
    }
}

bool kernel_verify(void) {
    uint64_t before = 0, after = 0;
    for (size_t i = 0; i < KEYS; i++) {
        if (i && keys[i - 1] > keys[i])
            return false;
        before += random_at(unsorted[i]);
        after += random_at(keys[i]);
    }
    printf("median %" PRIu32 ", sum %" PRIu64 "\n", keys[KEYS / 2], after);
    return before == after;
}
