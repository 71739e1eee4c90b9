/* The names that programs written for Compiler Interrupts (Basu, Montanari and Eriksson) use. All
 * of this is per thread. See ferry_interrupt(3). */
#ifndef FERRY_CI_LIB_H
#define FERRY_CI_LIB_H

#include <ferry/interrupt.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Its argument is an estimate of the instructions since it last ran. */
typedef void (*ci_handler)(long);
typedef void (*ci_margin_hook)(void);

/* `ir_interval` is not needed: Ferry finds it. */
void register_ci(int ir_interval, int cycles_interval,
                 ci_handler handler) __asm__("ferry_ci_register");
void deregister_ci(void) __asm__("ferry_ci_deregister");

/* These nest, and each calls its hook while interrupts are off. */
void ci_disable(void) __asm__("ferry_ci_disable");
void ci_enable(void) __asm__("ferry_ci_enable");
void register_ci_disable_hook(ci_margin_hook hook) __asm__("ferry_ci_set_disable_hook");
void register_ci_enable_hook(ci_margin_hook hook) __asm__("ferry_ci_set_enable_hook");

void instr_disable(void) __asm__("ferry_probes_off");
void instr_enable(void) __asm__("ferry_probes_on");

#ifdef __cplusplus
}
#endif

#endif
