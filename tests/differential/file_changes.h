/* A small tree of files, which the peer changes at random whenever the server gives it a turn. */
#pragma once

#include "support/scenario.h"

/* On the board, in place of the seed of the next change. */
#define NO_MORE_CHANGES (-1)

/* Dates up to this one were set on purpose, and do not depend on when the test runs. */
#define LATEST_SET_DATE 1000000

/* Makes the tree, and enters it. */
void create_tree(void);

/* A path in the tree, or one that could be. */
const char *random_path(void);

/* Which change it is depends on the sequence alone. Many fail, and that is fine. */
void change_tree(void);

void change_tree_on_each_turn(struct stage *stage);
