/* What a scout can tell about an address that it is about to read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAIN_STACK_BYTES (8UL << 20)

extern void *__libc_stack_end;
extern void *__curbrk;
extern uintptr_t ferry_program_start; /* beyond all memory until memory.c has looked it up */

/* Static data, the first heap, or the first stack. */
static inline bool is_in_no_mapping(const void *pointer) {
    uintptr_t address = (uintptr_t)pointer;
    return (address >= ferry_program_start && address < (uintptr_t)__curbrk) ||
           (uintptr_t)__libc_stack_end - address < MAIN_STACK_BYTES;
}

/* Pages that were found readable, by their last byte. It starts as zeroes. */
struct good_pages {
    uintptr_t ends[2];
};

/* Asks the kernel, unless the page is among `good`. */
bool ferry_is_readable(struct good_pages *good, const void *pointer);
