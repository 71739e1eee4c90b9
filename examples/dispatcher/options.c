#include "options.h"

#include <ferry/interrupt.h>

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MISUSE = 2 };

static const char USAGE[] =
    "usage: dispatcher [OPTION]... FORM\n"
    "  interrupts            the batch job runs, and its interrupt handler dispatches\n"
    "  dedicated             the thread only dispatches\n"
    "  alone                 the thread only runs the batch job\n"
    "  --batch sort|hash     the batch job (sort)\n"
    "  --seconds S           how long requests arrive (1)\n"
    "  --rate N              requests a second (10000)\n"
    "  --seed N              of their schedule (1)\n"
    "  --work ROUNDS         for each request, of a nanosecond or two each (1000)\n"
    "  --interval CYCLES     between interrupts (8000)\n"
    "  --grant-after US      the queueing delay that gets the worker its core (2)\n"
    "  --take-back-after US  the idle time that loses it (50)\n"
    "  --realtime            a grant preempts what else is on that core; needs CAP_SYS_NICE\n";

static _Noreturn void exit_with_usage(void) {
    fputs(USAGE, stderr);
    exit(MISUSE);
}

static double number(const char *option, double least, double most) {
    char *end;
    double value = strtod(optarg, &end);
    if (end == optarg || *end || !(value >= least && value <= most))
        errx(MISUSE, "--%s takes a number from %g to %g, not '%s'", option, least, most, optarg);
    return value;
}

static batch_job *batch_called(const char *name) {
    if (strcmp(name, "sort") == 0)
        return batch_sort;
    if (strcmp(name, "hash") == 0)
        return batch_hash;
    errx(MISUSE, "--batch takes sort or hash, not '%s'", name);
}

static enum form form_called(const char *name) {
    static const char *const names[] = {
        [INTERRUPTS] = "interrupts", [DEDICATED] = "dedicated", [ALONE] = "alone"};
    for (enum form form = INTERRUPTS; form <= ALONE; form++)
        if (strcmp(name, names[form]) == 0)
            return form;
    exit_with_usage();
}

struct options parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"batch", required_argument, NULL, 'b'},
        {"seconds", required_argument, NULL, 's'},
        {"rate", required_argument, NULL, 'r'},
        {"seed", required_argument, NULL, 'e'},
        {"work", required_argument, NULL, 'w'},
        {"interval", required_argument, NULL, 'i'},
        {"grant-after", required_argument, NULL, 'g'},
        {"take-back-after", required_argument, NULL, 't'},
        {"realtime", no_argument, NULL, 'R'},
        {0},
    };
    struct options options = {.batch = batch_sort,
                              .seconds = 1,
                              .requests_per_second = 10000,
                              .seed = 1,
                              .work_rounds = 1000,
                              .interval_cycles = 8000,
                              .grant_after_ns = 2000,
                              .take_back_after_ns = 50000};
    for (int letter, index = 0; (letter = getopt_long(argc, argv, "", known, &index)) != -1;) {
        const char *name = known[index].name;
        if (letter == 'b')
            options.batch = batch_called(optarg);
        else if (letter == 's')
            options.seconds = number(name, 0.001, 86400);
        else if (letter == 'r')
            options.requests_per_second = number(name, 0, 1e9);
        else if (letter == 'e')
            options.seed = number(name, 0, 1e9);
        else if (letter == 'w')
            options.work_rounds = number(name, 0, 1e9);
        else if (letter == 'i')
            options.interval_cycles = number(name, FERRY_INTERRUPT_SHORTEST, 1e7);
        else if (letter == 'g')
            options.grant_after_ns = 1000 * number(name, 0, 1e6);
        else if (letter == 't')
            options.take_back_after_ns = 1000 * number(name, 0, 1e6);
        else if (letter == 'R')
            options.realtime = true;
        else
            exit_with_usage();
    }
    if (optind != argc - 1)
        exit_with_usage();
    options.form = form_called(argv[optind]);
    return options;
}
