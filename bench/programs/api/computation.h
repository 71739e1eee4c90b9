/* A computation that lives on its cache: each step reads a line chosen by the step before. */
#pragma once

#include <stdint.h>

void computation_open(int bytes);
uint64_t compute(int steps);

/* Counted by single-stepping a child, which needs no hardware counter. */
double instructions_per_step(void);
