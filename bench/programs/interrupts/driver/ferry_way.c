/* Ferry's probes. The interval is in cycles. */
#include "way.h"

#include <err.h>
#include <ferry/interrupt.h>
#include <string.h>

void way_start(uint64_t interval, void (*handler)(void *)) {
    int result = ferry_interrupt_register(interval, handler, NULL);
    if (result)
        errx(1, "ferry_interrupt_register: %s", strerror(-result));
}

void way_stop(void) {
    ferry_interrupt_unregister();
}
