#include "support/clock.h"

#include <time.h>

long now_ms(void) {
    struct timespec now;
    MUST(clock_gettime(CLOCK_MONOTONIC, &now));
    return (now.tv_sec * 1000) + (now.tv_nsec / 1000000);
}

void pause_us(long microseconds) {
    struct timespec left = {microseconds / 1000000, microseconds % 1000000 * 1000};
    while (nanosleep(&left, &left) != 0)
        CHECK_EQUAL(errno, EINTR);
}

void pause_ms(long milliseconds) {
    pause_us(milliseconds * 1000);
}
