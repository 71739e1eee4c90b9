#include "cancellation.h"

#include "support/check.h"
#include "support/threads.h"
#include "unwinding.h"

#include <stdbool.h>

static int clean_ups;

static void count_clean_up(void *) {
    clean_ups++;
}

static void *run_with_clean_ups(void *run) {
    pthread_cleanup_push(count_clean_up, NULL);
    call_with_destructor((void (*)(void))run, &clean_ups);
    pthread_cleanup_pop(false);
    return NULL;
}

void expect_clean_cancellation(void (*run)(void), void (*await)(void)) {
    clean_ups = 0;
    pthread_t thread = start_thread(run_with_clean_ups, (void *)run);
    await();
    cancel_thread(thread);
    CHECK_EQUAL(clean_ups, 2);
}

void allow_cancellation_anywhere(void) {
    CHECK_EQUAL(pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL), 0);
}

void cancel_thread(pthread_t thread) {
    void *result = NULL;
    CHECK_EQUAL(pthread_cancel(thread), 0);
    CHECK_EQUAL(pthread_join(thread, &result), 0);
    CHECK(result == PTHREAD_CANCELED);
}
