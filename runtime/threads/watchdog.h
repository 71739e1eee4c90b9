/* Keeps a thread that computes, spins or blocks in the kernel from holding up the others. */
#pragma once

#include <stdbool.h>

/* On the thread that has just started the carriers: it takes low descriptors for a moment. */
void watchdog_open(void);
void watchdog_close(void);

/* Looks at each carrier, and returns when to look again. */
long watchdog_look(long now);

/* Every carrier has been stuck for a while, so threads are better off at home. */
extern bool watchdog_sees_standstill;
