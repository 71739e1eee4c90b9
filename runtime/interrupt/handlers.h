#pragma once

/* An estimate, for the handler that is running. */
long ferry_interrupt_instructions(void);
