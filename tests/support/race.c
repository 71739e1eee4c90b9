#include "support/race.h"

#include "support/clock.h"
#include "support/random.h"

#include <sched.h>

#define RACE_MS 1000
#define LEAST_ROUNDS 10
#define MOST_ROUNDS 10000
#define MOST_STAGGER_STEPS 10000

static atomic_bool *over;
static long end_ms;
static int rounds;

void race_start(enum side side) {
    cpu_set_t allowed;
    cpu_set_t own;
    MUST(sched_getaffinity(0, sizeof allowed, &allowed));
    CPU_ZERO(&own);
    for (int cpu = 0, rank = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && rank++ % 2 == (int)side)
            CPU_SET(cpu, &own);
    }
    if (CPU_COUNT(&own))
        MUST(sched_setaffinity(0, sizeof own, &own));
    random_seed(side + 1);
    over = map_shared("race", sizeof *over);
    announce();
    await_announcement();
    end_ms = now_ms() + RACE_MS;
}

bool race_goes_on(void) {
    rounds++;
    *over = rounds > MOST_ROUNDS || (rounds > LEAST_ROUNDS && now_ms() > end_ms);
    return !*over;
}

bool race_is_over(void) {
    return *over;
}

bool race_await(void) {
    REPEAT_UNTIL(take_announcement() || *over, sched_yield());
    return !*over;
}

void race_stagger(void) {
    for (volatile int steps = random_below(MOST_STAGGER_STEPS); steps > 0;)
        steps--;
}
