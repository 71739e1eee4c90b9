#include "support/threads.h"

#include "support/clock.h"
#include "support/text_files.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define STEADY_LOOKS 10 /* a sleep on one of Ferry's locks does not last */

pthread_t start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, run, argument), 0);
    return thread;
}

void join_thread(pthread_t thread) {
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
}

void start_and_join(int count, void *(*run)(void *)) {
    pthread_t threads[count];
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(run, NULL);
    for (int i = 0; i < count; i++)
        join_thread(threads[i]);
}

struct launch {
    void *(*run)(void *);
    void *argument;
    atomic_int id;
};

static void *tell_id_and_run(void *shared) {
    struct launch *launch = shared;
    void *(*run)(void *) = launch->run;
    void *argument = launch->argument;
    launch->id = gettid();
    return run(argument);
}

static bool is_asleep(int id) {
    return strstr(read_text(FORMAT("/proc/self/task/%d/stat", id)).bytes, ") S ");
}

pthread_t start_blocking_thread(void *(*run)(void *), void *argument) {
    struct launch launch = {.run = run, .argument = argument};
    pthread_t thread = start_thread(tell_id_and_run, &launch);
    for (int look = 0; look < STEADY_LOOKS; look++, pause_ms(1))
        SLEEP_UNTIL(launch.id && is_asleep(launch.id));
    return thread;
}
