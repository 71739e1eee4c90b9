/* Linked with --wrap. Without a handler, probes must seldom enter the runtime. */
#include <ferry/interrupt.h>

enum { ROUNDS = 1000000 };

static volatile int entries;

int32_t runtime(int32_t left) __asm__("__real_ferry_interrupt_expire");
int32_t wrapper(int32_t left) __asm__("__wrap_ferry_interrupt_expire");

FERRY_NO_PROBES int32_t wrapper(int32_t left) {
    entries++;
    return runtime(left);
}

int main(void) {
    for (volatile int i = 0; i < ROUNDS; i++)
        ;
    return entries == 0 || entries > ROUNDS / 100;
}
