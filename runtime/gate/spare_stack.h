/* An alternate signal stack for a thread that has none, so that it can flush after an overflow. */
#pragma once

#include "context.h"

void spare_stack_install(void);
void spare_stack_remove(void);
void spare_stack_free(void);
bool spare_stack_holds(const void *address);

/* sigaltstack, with the spare one out of sight. */
long spare_stack_call(const struct call *call);
