/* A seeded sequence of numbers that is the same on every host. */
#pragma once

#include "support/check.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void random_seed(uint64_t seed);
int random_below(int bound);
bool random_one_in(int chances);

#define RANDOM_CHOICE(array) ((array)[random_below(COUNT_OF(array))])

/* An element of an array of structs that start with an int, their weight. */
#define RANDOM_WEIGHTED(array) \
    ((array)[random_weighted_index(array, COUNT_OF(array), sizeof((array)[0]))])

int random_weighted_index(const void *elements, int count, size_t size);
