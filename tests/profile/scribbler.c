/* scribbler BYTE|random: overwrites the memory that it shares with the profiler. */
#include "control/recording.h"
#include "support/check.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned char *find_recording(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps);
    char line[512];
    while (fgets(line, sizeof line, maps)) {
        if (strstr(line, " rw-s ") && strstr(line, "/ferry-")) {
            fclose(maps);
            return (unsigned char *)strtoul(line, NULL, 16);
        }
    }
    FAIL("no recording is mapped");
}

int main(int argc, char **argv) {
    CHECK_EQUAL(argc, 2);
    unsigned char *memory = find_recording();
    size_t size = offsetof(struct recording, blocks[RECORDING_READY_BLOCKS]);
    if (strcmp(argv[1], "random") == 0)
        arc4random_buf(memory, size);
    else
        memset(memory, (int)strtol(argv[1], NULL, 0), size);
    return 0;
}
