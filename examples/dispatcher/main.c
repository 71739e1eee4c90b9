/*
 * An equivalent of Shenango's I/O kernel that needs no core of its own: it runs in the interrupt
 * handler of a batch job. See docs/examples/dispatcher.md.
 *
 *     dispatcher interrupts
 *     dispatcher-plain dedicated
 *     dispatcher-plain alone
 */
#include "bench/programs/clock.h"
#include "dispatcher.h"

#include <ferry/interrupt.h>

#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

struct batch_progress {
    long passes, ns;
    uint64_t result;
};

static void run_pass(batch_job *job, struct batch_progress *progress) {
    long start = now_ns();
    uint64_t result = job();
    progress->ns += now_ns() - start;
    if (progress->passes++ > 0 && result != progress->result)
        errx(1, "the batch job's result changed");
    progress->result = result;
}

static void print_batch(const struct batch_progress *progress) {
    printf("batch_passes_per_second %.2f\n", 1e9 * (double)progress->passes / (double)progress->ns);
    printf("batch_result %" PRIu64 "\n", progress->result);
}

static void on_interrupt(void *dispatcher) {
    dispatcher_poll(dispatcher);
}

static void poll_by_interrupts(struct dispatcher *dispatcher, const struct options *options) {
    enum { PASSES_TO_FIRST_INTERRUPT = 20 }; /* enough for the longest interval */
    struct batch_progress progress = {0};
    ferry_interrupt_register(options->interval_cycles, on_interrupt, dispatcher);
    while (!dispatcher->finished) {
        run_pass(options->batch, &progress);
        if (progress.passes == PASSES_TO_FIRST_INTERRUPT && dispatcher->polls == 0)
            errx(1, "no interrupt came: this form must be built with `ferry cc --interrupts`");
    }
    ferry_interrupt_unregister();
    print_batch(&progress);
}

static void poll_in_a_loop(struct dispatcher *dispatcher) {
    while (!dispatcher->finished)
        dispatcher_poll(dispatcher);
}

/* Pins to the first or second of the cores that this process may use. */
static void pin(pid_t pid, int rank) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        err(1, "cannot list the cores");
    if (CPU_COUNT(&cores) <= rank)
        errx(1, "needs two cores, for the dispatcher and the worker, but may use only one");
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && rank-- != 0)
            CPU_CLR(core, &cores);
    if (sched_setaffinity(pid, sizeof cores, &cores) != 0)
        err(1, "cannot pin to a core");
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void print_service(const struct dispatcher *dispatcher, const struct rusage *worker) {
    double seconds = (double)(now_ns() - dispatcher->start_ns) / 1e9;
    printf("seconds %.6f\n", seconds);
    printf("last_reply_seconds %.6f\n", (double)dispatcher->last_reply_ns / 1e9);
    printf("requests %" PRIu64 "\n", dispatcher->sent);
    printf("replies %" PRIu64 "\n", dispatcher->answered);
    printf("reply_digest %" PRIu64 "\n", dispatcher->reply_digest);
    printf("p50_us %.2f\n", (double)latencies_quantile(&dispatcher->latencies, 0.5) / 1e3);
    printf("p99_us %.2f\n", (double)latencies_quantile(&dispatcher->latencies, 0.99) / 1e3);
    printf("polls %ld\nfull_polls %ld\n", dispatcher->polls, dispatcher->full_polls);
    printf("grants %ld\ntake_backs %ld\n", dispatcher->grants, dispatcher->take_backs);
    printf("worker_sleeps %ld\n", worker->ru_nvcsw);
    printf("worker_core_share %.4f\n",
           (seconds_of(worker->ru_utime) + seconds_of(worker->ru_stime)) / seconds);
}

static void run_service(const struct options *options) {
    struct worker worker = worker_start(options->work_rounds);
    pin(worker.pid, 1);
    pin(0, 0);
    if (options->realtime)
        worker_make_realtime(&worker);

    struct dispatcher dispatcher;
    dispatcher_start(&dispatcher, options, &worker);
    if (options->form == INTERRUPTS)
        poll_by_interrupts(&dispatcher, options);
    else
        poll_in_a_loop(&dispatcher);
    struct rusage usage = worker_stop(&worker);
    print_service(&dispatcher, &usage);
}

static void run_batch_alone(const struct options *options) {
    pin(0, 0);
    struct batch_progress progress = {0};
    while ((double)progress.ns < options->seconds * 1e9)
        run_pass(options->batch, &progress);
    print_batch(&progress);
}

int main(int argc, char **argv) {
    struct options options = parse_options(argc, argv);
    if (options.form == ALONE)
        run_batch_alone(&options);
    else
        run_service(&options);
    return 0;
}
