#include "interrupt/budget.h"

__thread int32_t ferry_interrupt_budget;

/* The name that a program's probes use. It brings this file into the program, and into no library.
 */
extern __thread int32_t ferry_interrupt_own_budget
    __attribute__((alias("ferry_interrupt_budget"), visibility("hidden")));
