/* Prints its LD_PRELOAD, then waits for the end of its input. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const char *preload = getenv("LD_PRELOAD");
    puts(preload ? preload : "");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
