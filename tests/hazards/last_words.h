/* Output that is held on both of a stage's connections, one of them corked, as they end. */
#pragma once

#include "support/scenario.h"

void hold_last_words(const struct stage *stage);
void expect_last_words(struct stage *stage);
