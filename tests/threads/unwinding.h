/* The parts of scenarios that have to be C++. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Adds 1 to `count` when `run` returns or is unwound. */
void call_with_destructor(void (*run)(void), int *count);

/* Throws `value`, waits before, while and after the stack unwinds, and returns what it caught. */
int throw_across_waits(void (*wait)(void), int value);

/* Waits in a std::future for `value` from a new thread, which first calls `delay`. */
int pass_through_future(void (*delay)(void), int value);

#ifdef __cplusplus
}
#endif
