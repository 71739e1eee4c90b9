#include "live/tree.h"

#include <fmt/core.h>

namespace ferry {

std::vector<std::string> visit_tree(pid_t root, const Processes &all, const TreeVisitor &visit) {
    const Processes tree = tree_of(root, all);
    if (tree.empty() || tree.front().ended)
        throw Failure(fmt::format("there is no live process {}", root));
    std::vector<std::string> unreachable;
    for (const Process &process : tree) {
        if (process.ended || (process.pid == getpid() && process.pid != root))
            continue;
        try {
            visit(process, Runtime::find(process.pid));
        } catch (const Unreachable &error) {
            if (process.pid == root)
                throw;
            unreachable.emplace_back(error.what());
        }
    }
    return unreachable;
}

Failure not_under_ferry(pid_t root) {
    return Failure(
        fmt::format("process {} does not run under Ferry; start it with `ferry run`", root));
}

} // namespace ferry
