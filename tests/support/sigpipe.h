/* Counts SIGPIPE in place of dying of it. */
#pragma once

void catch_sigpipe(void);

/* How many arrived since the last time. */
int take_sigpipes(void);
