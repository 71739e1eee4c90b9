/* The command line. */
#pragma once

#include "batch.h"

#include <stdbool.h>

enum form { INTERRUPTS, DEDICATED, ALONE };

struct options {
    enum form form;
    batch_job *batch;
    double seconds;
    double requests_per_second;
    uint32_t seed;
    long work_rounds;
    long interval_cycles;
    long grant_after_ns;
    long take_back_after_ns;
    bool realtime;
};

/* Exits with the usage if they are wrong. */
struct options parse_options(int argc, char **argv);
