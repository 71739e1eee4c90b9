/* Each case checks something that holds natively, and that the gate could break. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "support/check.h"

void register_case(const char *name, void (*run)(void));

#define CASE(name)                                                   \
    static void name(void);                                          \
    __attribute__((constructor)) static void register_##name(void) { \
        register_case(#name, name);                                  \
    }                                                                \
    static void name(void)

/* So many that the count shows in Ferry's counters. */
#define MANY 5000

void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags);

/* Signals this process every few microseconds, so that one lands on every instruction. */
void start_storm(int signal);
void stop_storm(void);

/* instructions.S: getppid, made in the ways that need different patches. */
long call_after_long_instruction(void);
long call_beside_padding(void);
long call_through_padding(void);
long call_with_no_room(void);
long call_by_jump_table(long entry);
long call_after_relative_load(void);
long number_with_syscall_bytes(void);
extern const unsigned char table_in_code[4];

/* Makes the call with patterns in every register, the flags and the red zone, and returns whether
 * all are intact afterwards. */
bool call_preserves_everything(long number, long flags);
long read_at_known_site(int fd, void *buffer, long size);
extern const char known_site[];

#ifdef __cplusplus
}
#endif
