#include "support/clock.h"

long read_clock_us(clockid_t clock) {
    struct timespec now;
    MUST(clock_gettime(clock, &now));
    return (now.tv_sec * 1000000) + (now.tv_nsec / 1000);
}

long now_ms(void) {
    return read_clock_us(CLOCK_MONOTONIC) / 1000;
}

struct timespec timespec_of_us(long microseconds) {
    return (struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000};
}

void pause_us(long microseconds) {
    struct timespec left = timespec_of_us(microseconds);
    while (nanosleep(&left, &left) != 0)
        CHECK_EQUAL(errno, EINTR);
}

void pause_ms(long milliseconds) {
    pause_us(milliseconds * 1000);
}
