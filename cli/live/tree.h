// The live processes that `ferry stat`, `off` and `on` act on.
#pragma once

#include "base/processes.h"
#include "live/runtime.h"

#include <functional>

namespace ferry {

using TreeVisitor = std::function<void(const Process &, const std::optional<Runtime> &)>;

// Visits `root`, then its descendants, parents first. Throws if `root` is gone or out of reach,
// and returns a message for each descendant that is out of reach.
std::vector<std::string> visit_tree(pid_t root, const Processes &all, const TreeVisitor &visit);

Failure not_under_ferry(pid_t root);

} // namespace ferry
