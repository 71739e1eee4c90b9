// What the shells' scripts in packaging/completion ask.
#pragma once

#include "base/programs.h"
#include "describe/outline.h"

namespace ferry {

// `words` follow "ferry", and the last is the one to complete. The first line printed is one of:
//   words       each further line is a completion, a tab and its meaning
//   files
//   command N   the user's own command starts at word N, where "ferry" is word 0
void print_completions(const CommandOutline &program, const Command &words);

} // namespace ferry
