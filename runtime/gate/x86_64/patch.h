/* Rewrites a module's syscall instructions to lead to the gate, and back again. */
#pragma once

#include "control/reasons.h"
#include "sites.h"

/* No thread may be running `code`. This is library code: it uses vector registers. */
enum reason patch_code(const struct code *code, bool may_have_sites);

/* Tells that the memory in a range is no longer what was patched. */
void patch_forget(const void *start, size_t size);

bool patch_covers(const void *start, size_t size);

/* Puts the original code back. Other threads may be running it, and may trap meanwhile. */
void patch_undo(void);

/* For an address in a trampoline or on an island, the one in the program that it stands for.
 * Any other is returned as it is. */
const char *patch_origin(const char *address);

/* For an address from an evicted instruction up to its site, the one in the trampoline; or NULL.
 * Only a trap shows that code which was unmapped is back in its place. */
const char *patch_detour(const char *address, bool trapped);

void patch_forked(void);
