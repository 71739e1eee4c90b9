#include "api/export.h"
#include "base/sys.h"
#include "interrupt/handlers.h"

#include <ci_lib.h>
#include <stdio.h>

static THREAD_LOCAL struct {
    ci_handler handler;
    ci_margin_hook on_disable;
    ci_margin_hook on_enable;
} own;

static void fire(void *unused) {
    (void)unused;
    own.handler(ferry_interrupt_instructions());
}

EXPORTED void register_ci(int ir_interval, int cycles_interval, ci_handler handler) {
    (void)ir_interval;
    if (!handler || cycles_interval < FERRY_INTERRUPT_SHORTEST) {
        fprintf(stderr, "ferry: register_ci needs a handler and at least %d cycles\n",
                FERRY_INTERRUPT_SHORTEST);
        return;
    }
    own.handler = handler;
    if (ferry_interrupt_register(cycles_interval, fire, NULL))
        fputs("ferry: register_ci: the thread has too many handlers\n", stderr);
}

EXPORTED void deregister_ci(void) {
    ferry_interrupt_remove(fire, NULL);
}

EXPORTED void ci_disable(void) {
    ferry_interrupt_disable();
    if (own.on_disable)
        own.on_disable();
}

EXPORTED void ci_enable(void) {
    if (own.on_enable)
        own.on_enable();
    ferry_interrupt_enable();
}

EXPORTED void register_ci_disable_hook(ci_margin_hook hook) {
    own.on_disable = hook;
}

EXPORTED void register_ci_enable_hook(ci_margin_hook hook) {
    own.on_enable = hook;
}
