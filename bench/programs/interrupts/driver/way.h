/* A way to interrupt the calling thread. Each build links one. */
#pragma once

#include <stdint.h>

void way_start(uint64_t interval, void (*handler)(void *));
void way_stop(void);
