/* What a thread knows of itself, which must hold on whichever kernel thread runs it. */
#pragma once

void check_identity_across(void (*wait)(void));
