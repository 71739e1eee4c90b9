/* Misuses libferry, so that the fault is in the library's code and a sanitizer must find it there.
 */
#include <ferry/multicall.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void *run_one(void *list) {
    ferry_multicall(list, 1, 0);
    return NULL;
}

int main(int argc, char **argv) {
    const char *fault = argv[argc - 1];
    struct ferry_call *list = calloc(2, sizeof *list);
    if (!list)
        return 1;
    list[0].number = list[1].number = SYS_getpid;
    if (strcmp(fault, "overrun") == 0)
        ferry_multicall(list, 3, 0);
    if (strcmp(fault, "misalignment") == 0)
        run_one((char *)list + 1);
    pthread_t other;
    if (strcmp(fault, "race") == 0 && pthread_create(&other, NULL, run_one, list) == 0) {
        run_one(list);
        pthread_join(other, NULL);
    }
    free(list);
    return 0;
}
