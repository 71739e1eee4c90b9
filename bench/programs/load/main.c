/*
 * A load generator that checks every byte of every reply, and fails at the first wrong one.
 * Each line "SECONDS RATE" on standard input runs one slice, and is answered by a line of JSON.
 */
#include "options.h"
#include "slice.h"

#include <err.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

struct options options = {.connections = 1};

static const char usage[] =
    "usage: load --port N [--connections N] [--idle N] [--http] [--tls] [--retry] "
    "[--tolerant] SCRIPT";

static int parse_count(const char *text) {
    char *end;
    long count = strtol(text, &end, 10);
    if (end == text || *end || count < 0 || count > 65535)
        errx(2, "%s is not a number from 0 to 65535", text);
    return (int)count;
}

/* Returns the script's path. */
static const char *parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"port", required_argument, NULL, 'p'}, {"connections", required_argument, NULL, 'c'},
        {"idle", required_argument, NULL, 'i'}, {"http", no_argument, NULL, 'h'},
        {"tls", no_argument, NULL, 't'},        {"retry", no_argument, NULL, 'r'},
        {"tolerant", no_argument, NULL, 'l'},   {0},
    };
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (letter) {
        case 'p':
            options.port = parse_count(optarg);
            break;
        case 'c':
            options.connections = parse_count(optarg);
            break;
        case 'i':
            options.idle = parse_count(optarg);
            break;
        case 'h':
            options.http = true;
            break;
        case 't':
            options.tls = true;
            break;
        case 'r':
            options.retry = true;
            break;
        case 'l':
            options.tolerant = true;
            break;
        default:
            errx(2, usage);
        }
    }
    if (optind != argc - 1 || options.port == 0 || options.connections == 0)
        errx(2, usage);
    return argv[optind];
}

/* A few at a time, so as not to overflow the server's backlog. */
static void open_idle_connections(struct connection *idle) {
    enum { AT_ONCE = 100 };
    struct slice opening = {0};
    for (int first = 0; first < options.idle; first += AT_ONCE) {
        int left = options.idle - first;
        slice_run(&opening, idle + first, left < AT_ONCE ? left : AT_ONCE);
    }
}

int main(int argc, char **argv) {
    script_read(parse_options(argc, argv));
    signal(SIGPIPE, SIG_IGN);
    connections_set_up();
    struct connection *connections =
        calloc(options.connections + options.idle, sizeof(struct connection));
    if (!connections)
        err(1, "calloc");
    open_idle_connections(connections + options.connections);

    double seconds;
    double rate;
    while (scanf("%lf %lf", &seconds, &rate) == 2) {
        struct slice slice = {.duration_ns = (long)(seconds * 1e9), .rate = rate};
        slice_run(&slice, connections, options.connections);
        long lost = connections_take_losses();
        printf("{\"exchanges\": %ld, \"lost\": %ld, \"seconds\": %.6f, \"mean_us\": %.1f, "
               "\"p99_us\": %.1f}\n",
               slice.latencies.total - lost, lost, (double)slice.elapsed_ns / 1e9,
               (double)slice.latencies.sum_ns / 1e3 / fmax((double)slice.latencies.total, 1),
               (double)latencies_quantile(&slice.latencies, 0.99) / 1e3);
        fflush(stdout);
    }
    free(connections);
    return 0;
}
