/* Runs one loop into one sink. With the sink `files`, each round has a new file. */
#include "loops.h"
#include "sinks.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static loop_function *loop_called(const char *name) {
    static const struct {
        const char *name;
        loop_function *run;
    } loops[] = {
        {"copy-4k", copy_4k},         {"copy-64k", copy_64k},
        {"records", write_records},   {"records-call", write_records_by_call},
        {"seek-read", seek_and_read}, {"small-reads", read_small},
    };
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (strcmp(name, loops[i].name) == 0)
            return loops[i].run;
    errx(2, "no loop is called %s", name);
}

int main(int argc, char **argv) {
    if (argc != 6)
        errx(2, "usage: LOOP SINK ROUNDS INPUT READER_CORE");
    loop_function *loop = loop_called(argv[1]);
    long rounds = strtol(argv[3], NULL, 10);
    if (strcmp(argv[2], "files") == 0) {
        for (long round = 0; round < rounds; round++) {
            int out = open_file(round);
            loop(argv[4], out, 1);
            close(out);
        }
    } else {
        int out = open_sink(argv[2], (int)strtol(argv[5], NULL, 10));
        loop(argv[4], out, rounds);
        close_sink(out);
    }
    return 0;
}
