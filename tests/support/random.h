/* A seeded sequence of numbers that is the same on every host. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void random_seed(uint64_t seed);
int random_below(int bound);
bool random_one_in(int chances);
