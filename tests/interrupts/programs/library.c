#include <ferry/interrupt.h>

static volatile int firings;

static void count(void *unused) {
    (void)unused;
    firings++;
}

/* A handler of this module must fire in it, and in the caller's code. */
int spin_in_library(void (*also)(const volatile int *, int)) {
    if (ferry_interrupt_register(2000, count, 0))
        return 1;
    while (firings < 20)
        ;
    if (also)
        also(&firings, 40);
    ferry_interrupt_unregister();
    return 0;
}
