/* A thread-per-connection server under a load that makes Ferry borrow its threads by default. */
#pragma once

#include "steps.h"

#define CROWD_SIZE 32

/* Called for each request before its reply. */
typedef void chore(int index, long round);

extern pthread_t crowd[CROWD_SIZE];

/* Returns once the load is running, and the test has seen threads borrowed. */
void start_crowd(const struct stage *stage, chore *for_each_request);

/* Waits until each connection has had that many more replies. */
void await_rounds(long count);

/* Stops the load, and leaves the threads blocked on their connections. */
void pause_load(void);
void resume_load(void);

/* The peer closes the connections. The second also joins the threads. */
void end_load(void);
void end_crowd(void);

void load_crowd(struct stage *stage);

/* CROWD_SCENARIO(name, chore) { what the main thread does under the load } */
#define CROWD_SCENARIO(title, for_each_request) \
    static void title##_body(void);             \
    static void title(struct stage *stage) {    \
        start_crowd(stage, for_each_request);   \
        title##_body();                         \
        end_crowd();                            \
    }                                           \
    SCENARIO(title, title, load_crowd)          \
    static void title##_body(void)
