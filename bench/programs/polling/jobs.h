/* Computations that count how far they have come, to show what interrupts them. */
#pragma once

/* Both compute until the monotonic clock has that value, and return their steps in a second. One is
 * a tight loop, and the other ordinary code with calls, branches and memory. */
double run_loop_job(long end_ns);
double run_tree_job(long end_ns);
