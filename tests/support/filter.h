/* Seccomp filters that treat a list of calls one way and all others another. */
#pragma once

#include <linux/seccomp.h>
#include <stdint.h>

enum filter_scope { THIS_THREAD, ALL_THREADS };

void install_filter(enum filter_scope scope, const int *calls, int count, uint32_t listed_action,
                    uint32_t other_action);

void filter_one_call(enum filter_scope scope, int call, uint32_t action);

/* It forbids nothing that a test does, but makes Ferry leave. */
void install_harmless_filter(enum filter_scope scope);
