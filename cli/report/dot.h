// The graph in Graphviz's language.
#pragma once

#include "report/excerpt.h"

namespace ferry {

// Node N has the id nN, and link N the id eN. Each has the classes heat0 to heat3 by its calls, and
// sN for each sequence that it is part of. `caption` may be empty.
std::string dot_text(const Analysis &analysis, const Excerpt &excerpt, const std::string &caption);

// For --dot: complete if Graphviz can lay that out in seconds.
std::string dot_report(const Analysis &analysis);

} // namespace ferry
