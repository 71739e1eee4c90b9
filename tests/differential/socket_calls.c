/* Makes a random sequence of socket calls and traces the results. */
#include "differential/control_calls.h"
#include "differential/output_calls.h"
#include "support/check.h"
#include "support/random.h"
#include "support/sigpipe.h"

#define STEPS 1000
#define OPEN_CONNECTIONS 4

static const struct {
    int weight;
    void (*take)(struct connection *);
} steps[] = {
    {50, step_send},      {16, step_sendfile}, {20, step_reply},       {2, step_send_bad_pointer},
    {12, step_cork},      {4, step_nodelay},   {6, step_blocking},     {2, step_dup},
    {2, step_shutdown},   {8, step_reopen},    {8, step_read_options}, {4, step_unacknowledged},
    {10, step_readiness}, {6, step_settle},    {6, step_order_input},  {10, step_receive},
};

static void make_random_calls(struct stage *stage) {
    trace_start();
    catch_sigpipe();
    output_start();
    connections_start(stage->listener);

    struct connection connections[OPEN_CONNECTIONS];
    for (int i = 0; i < OPEN_CONNECTIONS; i++)
        connection_open(&connections[i]);
    /* Steps come in runs on one connection, or there would be little to join. */
    for (int step = 0, current = 0; step < STEPS; step++) {
        if (random_one_in(3))
            current = random_below(OPEN_CONNECTIONS);
        RANDOM_WEIGHTED(steps).take(&connections[current]);
    }
    for (int i = 0; i < OPEN_CONNECTIONS; i++)
        connection_close(&connections[i]);
    connections_finish();
    trace_finish();
}

SCENARIO(socket_calls, make_random_calls, obey_orders)
