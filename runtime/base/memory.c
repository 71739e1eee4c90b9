/* The compiler calls these by itself. Ours are hidden, and keep it away from libc's. */
#include "arch.h"

void *memcpy(void *to, const void *from, size_t size) {
    arch_copy(to, from, size);
    return to;
}

void *memset(void *to, int byte, size_t size) {
    arch_fill(to, byte, size);
    return to;
}
