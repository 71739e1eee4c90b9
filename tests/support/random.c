#include "support/random.h"

static uint64_t state;

void random_seed(uint64_t seed) {
    state = seed * UINT64_C(0x9e3779b97f4a7c15);
}

/* A linear congruential generator, of which only the high bits are any good. */
int random_below(int bound) {
    state = (state * UINT64_C(6364136223846793005)) + 1;
    return (int)((state >> 33) % (uint64_t)bound);
}

bool random_one_in(int chances) {
    return random_below(chances) == 0;
}

static int weight_of(const void *elements, int index, size_t size) {
    return *(const int *)((const char *)elements + (index * size));
}

int random_weighted_index(const void *elements, int count, size_t size) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += weight_of(elements, i, size);
    CHECK(total > 0);
    int chosen = 0;
    for (int ticket = random_below(total); ticket >= weight_of(elements, chosen, size); chosen++)
        ticket -= weight_of(elements, chosen, size);
    return chosen;
}
