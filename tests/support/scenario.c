#include "support/scenario.h"

#include "support/board.h"
#include "support/check.h"
#include "support/sockets.h"
#include "support/warm_up.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct scenario *scenarios;

void scenario_register(struct scenario *scenario) {
    scenario->next = scenarios;
    scenarios = scenario;
}

static const struct scenario *find_scenario(const char *name) {
    for (const struct scenario *scenario = scenarios; scenario; scenario = scenario->next) {
        if (strcmp(scenario->name, name) == 0)
            return scenario;
    }
    FAIL("there is no scenario %s", name);
}

static void stop_for_driver(const char *letter) {
    send_text(STDOUT_FILENO, letter);
    expect_text(STDIN_FILENO, letter);
}

void checkpoint(void) {
    /* With default settings the stop would undo the warm-up. */
    if (getenv("FERRY_TEST_EAGER"))
        stop_for_driver("c");
}

void await_visit(void) {
    stop_for_driver("v");
}

void expect_child_end(pid_t child, int killed_by) {
    int status = -1;
    MUST(waitpid(child, &status, 0));
    CHECK_EQUAL(status & ~WCOREFLAG, killed_by);
}

void stand_by(struct stage *stage) {
    (void)stage;
}

static void serve(const struct scenario *scenario, struct stage *stage) {
    board->server_pid = getpid();
    open_and_serve(stage, 0, WARM_UP_ROUNDS);
    checkpoint();
    scenario->server(stage);
}

static void serve_in_child(const struct scenario *scenario, struct stage *stage) {
    MUST(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1)); /* a daemon stays in the family */
    pid_t child = MUST(fork());
    if (child == 0) {
        serve(scenario, stage);
        exit(0);
    }
    expect_child_end(child, scenario->killed_by);
    board->server_ended = true;
    for (int orphan_status; wait(&orphan_status) > 0;)
        CHECK_EQUAL(orphan_status, 0);
}

int main(int argc, char **argv) {
    if (argc < 3 || (strcmp(argv[1], "server") != 0 && strcmp(argv[1], "peer") != 0))
        FAIL("usage: %s server|peer SCENARIO [WORD...]", argv[0]);
    program_invocation_short_name = argv[1];
    enum side side = strcmp(argv[1], "server") == 0 ? SERVER : PEER;
    const struct scenario *scenario = find_scenario(argv[2]);
    struct stage stage = {.listener = -1,
                          .variant = scenario->variant,
                          .narrow = scenario->narrow,
                          .script = argv + 3};
    umask(0); /* a server may change its user */
    board_open(side);

    if (side == PEER) {
        await_and_request(&stage, WARM_UP_ROUNDS);
        scenario->peer(&stage);
        return 0;
    }
    if (scenario->in_child)
        serve_in_child(scenario, &stage);
    else
        serve(scenario, &stage);
    stop_for_driver("e");
    return 0;
}
