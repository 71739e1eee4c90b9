/* Remembers where a shortcut did not pay, so that later lists are spared the probe. A hint never
 * allows a shortcut, so it may be stale, shared by descriptors, or torn by a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum shortcut { SHORTCUT_WRITES, SHORTCUT_SEEKS, SHORTCUT_COPY, SHORTCUT_COUNT };

#define NEVER_PAYS UINT16_MAX

/* Whether to probe for a shortcut of so many calls. Each refusal ages the hint. */
bool hint_favours(enum shortcut shortcut, int fd, size_t calls);

void hint_set(enum shortcut shortcut, int fd, uint16_t fewest_calls);
