#include "differential/trace.h"

#include "support/board.h"
#include "support/random.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *trace_file;

void trace_start(void) {
    static char buffer[1 << 20]; /* a write to the file would flush held output */
    const char *seed = getenv("SEED");
    CHECK(seed);
    random_seed(strtoull(seed, NULL, 10));
    trace_file = fopen("trace", "w");
    CHECK(trace_file);
    CHECK_EQUAL(setvbuf(trace_file, buffer, _IOFBF, sizeof buffer), 0);
}

void trace_finish(void) {
    fputs("finished\n", trace_file);
    CHECK_EQUAL(fclose(trace_file), 0);
}

void trace(int subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(trace_file, "%d: ", subject);
    vfprintf(trace_file, format, arguments);
    fputc('\n', trace_file);
    va_end(arguments);
}

const char *describe(long result) {
    static char number[24];
    if (result == -1)
        return strerrorname_np(errno);
    snprintf(number, sizeof number, "%ld", result);
    return number;
}

void give_peer_a_turn(void) {
    announce();
    if (random_one_in(2))
        await_announcement();
    else
        compute_until_announcement();
}
