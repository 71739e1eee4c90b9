#include "threads/calls/disk.h"

#define WEIGHT 16
#define LONGEST_COUNTED_NS (SLOW_NS * WEIGHT / 2) /* one preemption cannot make a kind slow */
#define CALLS_PER_SAMPLE 13 /* a prime, so as to reach every call of a short loop */

int disk_usual_ns[CALL_LIMIT];

long disk_before(long number) {
    static THREAD_LOCAL unsigned calls;
    return ++calls % CALLS_PER_SAMPLE && LOAD(disk_usual_ns[number]) < SLOW_NS / 4 ? 0
                                                                                   : clock_now();
}

void disk_after(long number, long start) {
    if (LIKELY(!start))
        return;
    long took = clock_now() - start;
    int usual = LOAD(disk_usual_ns[number]);
    STORE(disk_usual_ns[number], usual + (int)(SMALLER(took, LONGEST_COUNTED_NS) - usual) / WEIGHT);
}
