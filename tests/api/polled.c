/* The system call threads of `ferry run --engine polled`, which the test puts on the first core. */
#include "api/affinity.h"
#include "support/board.h"
#include "support/clock.h"
#include "support/scenario.h"
#include "support/tasks.h"
#include "support/warm_up.h"

#include <unistd.h>

static void serve_until_pinned(const struct stage *stage) {
    COMPUTE_UNTIL(
        (announce(), serve_rounds(stage, WARM_UP_ROUNDS), count_tasks_pinned_to(first_core()) > 0));
}

static void dismiss_peer(void) {
    board->value = true;
    announce();
}

static void request_when_asked(struct stage *stage) {
    for (await_announcement(); !board->value; await_announcement())
        request_rounds(stage, WARM_UP_ROUNDS);
}

static void sleep_and_end(struct stage *stage) {
    serve_until_pinned(stage);
    CHECK_EQUAL(count_tasks_pinned_to(last_core()), 0);
    expect_idle_process();
    SLEEP_UNTIL(count_tasks_pinned_to(first_core()) == 0);
    serve_until_pinned(stage);
    dismiss_peer();
}

SCENARIO(polled_threads_sleep_and_end, sleep_and_end, request_when_asked)

static void drop_root(struct stage *stage) {
    serve_until_pinned(stage);
    MUST(setuid(NOBODY));
    expect_no_task_with_other_uid();
    serve_until_pinned(stage);
    expect_no_task_with_other_uid();
    dismiss_peer();
}

SCENARIO(polled_setuid, drop_root, request_when_asked)
