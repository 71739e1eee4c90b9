#include "gate/spare_stack.h"

#define SPARE_STACK_BYTES (64 * 1024UL)

static THREAD_LOCAL char *spare;

static stack_t current_stack(void) {
    stack_t stack = {0};
    SYS(sigaltstack, NULL, &stack);
    return stack;
}

void spare_stack_install(void) {
    if (!(current_stack().ss_flags & SS_DISABLE))
        return;
    if (!spare)
        spare = pages_map(SPARE_STACK_BYTES);
    stack_t stack = {.ss_sp = spare, .ss_size = SPARE_STACK_BYTES};
    if (spare)
        SYS(sigaltstack, &stack, NULL);
}

/* The memory stays: the frame of a running handler may still name it, and will reinstall it. */
void spare_stack_remove(void) {
    const stack_t none = {.ss_flags = SS_DISABLE};
    if (spare && current_stack().ss_sp == spare)
        SYS(sigaltstack, &none, NULL);
}

void spare_stack_free(void) {
    spare_stack_remove();
    if (spare)
        pages_unmap(spare, SPARE_STACK_BYTES);
    spare = NULL;
}

bool spare_stack_holds(const void *address) {
    return spare && (size_t)((const char *)address - spare) < SPARE_STACK_BYTES;
}

long spare_stack_call(const struct call *call) {
    if (!spare)
        return call_pass(call);
    spare_stack_remove();
    long result = call_pass(call);
    spare_stack_install();
    return result;
}
