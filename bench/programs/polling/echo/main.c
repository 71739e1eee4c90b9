/*
 * computing-echo WAY JOB SECONDS CORE CLIENT-CORE RATE ROUNDS
 *
 * Runs a job, or with "none" only waits, and meanwhile answers a client over loopback. The way
 * "alone" has no client.
 */
#include "bench/programs/clock.h"
#include "bench/programs/polling/jobs.h"
#include "bench/programs/polling/setup.h"
#include "echo.h"

#include <netinet/in.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEAD_NS 20000000L /* for the server to start in */

static void connect_pairs(int *clients, int *servers) {
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) ||
        listen(listener, CONNECTIONS) || getsockname(listener, (struct sockaddr *)&address, &size))
        err(1, "cannot listen");
    for (int i = 0; i < CONNECTIONS; i++) {
        clients[i] = socket(AF_INET, SOCK_STREAM, 0);
        if (clients[i] < 0 || connect(clients[i], (struct sockaddr *)&address, size))
            err(1, "cannot connect");
        servers[i] = accept(listener, NULL, NULL);
    }
}

static void wait_until(long time_ns) {
    while (now_ns() < time_ns)
        ;
}

int main(int argc, char **argv) {
    if (argc != 8)
        errx(2, "see the head of the source for its arguments");
    int job = choice_of(argv[2], (const char *[]){"none", "loop", "tree", NULL});
    int is_alone = !strcmp(argv[1], "alone");
    double seconds = strtod(argv[3], NULL);
    int clients[CONNECTIONS], servers[CONNECTIONS];
    connect_pairs(clients, servers);
    struct latencies *latencies =
        mmap(NULL, sizeof *latencies, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    long start = now_ns() + LEAD_NS;
    long end = start + (long)(seconds * 1e9);
    pid_t client = latencies == MAP_FAILED ? -1 : fork();
    if (client < 0)
        err(1, "cannot start the client");
    pin_thread((int)strtol(argv[client ? 4 : 5], NULL, 10));
    if (!client) {
        /* It spins in any case, since the two cores may be one's hyperthreads. */
        wait_until(is_alone ? end : start);
        client_run(clients, strtod(argv[6], NULL), end, latencies);
        return 0;
    }
    if (!is_alone)
        server_start(argv[1], servers, strtol(argv[7], NULL, 10));
    double speed = 0;
    if (job) {
        wait_until(start);
        speed = (job == 1 ? run_loop_job : run_tree_job)(end);
    }
    int status = 0;
    while (waitpid(client, &status, job ? WNOHANG : 0) == 0)
        run_loop_job(now_ns() + 1000000);
    printf("{\"rate\": %f, \"job\": %f, \"p50\": %ld, \"p99\": %ld}\n",
           (double)latencies->total / seconds, speed, latencies_quantile(latencies, 0.5),
           latencies_quantile(latencies, 0.99));
    (void)fflush(stdout);
    _exit(status != 0); /* its reads are still out */
}
