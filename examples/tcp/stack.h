/* lwIP on the link. It has no thread of its own and no lock, so calls must not overlap. */
#pragma once

/* Returns a descriptor that is readable while a frame waits. Exits if it cannot. */
int stack_start(const char *interface, const char *address);

/* Takes in frames and runs timers. Both call back into the server. */
void stack_receive(void);
