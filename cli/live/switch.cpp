#include "live/switch.h"

#include "live/tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace ferry {
namespace {

constexpr int most_passes = 200;
// A fork in progress has copied the old value but is not in /proc yet, so look twice.
constexpr int quiet_passes_needed = 2;
constexpr std::chrono::milliseconds pause_between_passes{10};

struct Pass {
    int found = 0;
    int switched = 0;
    int native = 0;
    std::vector<std::string> unreachable;
};

Pass switch_once(pid_t root, bool off) {
    Pass pass;
    pass.unreachable = visit_tree(root, all_processes(), [&](const Process &, const auto &runtime) {
        if (!runtime)
            return;
        pass.found++;
        pass.native += runtime->block().reason != 0;
        if ((runtime->block().off != 0) != off) {
            runtime->set_off(off);
            pass.switched++;
        }
    });
    return pass;
}

Pass switch_until_quiet(pid_t root, bool off) {
    int quiet_passes = 0;
    for (int i = 0; i < most_passes; i++) {
        Pass pass = switch_once(root, off);
        quiet_passes = pass.switched == 0 ? quiet_passes + 1 : 0;
        if (quiet_passes == quiet_passes_needed)
            return pass;
        std::this_thread::sleep_for(pause_between_passes);
    }
    throw Failure(fmt::format("unswitched processes keep appearing under {}; try again", root));
}

} // namespace

void switch_tree(pid_t root, bool off) {
    const Pass pass = switch_until_quiet(root, off);
    std::ranges::for_each(pass.unreachable, complain);
    if (!pass.unreachable.empty())
        throw Failure(fmt::format("switched {} of {} processes", pass.found,
                                  pass.found + std::ssize(pass.unreachable)));
    if (pass.found == 0)
        throw not_under_ferry(root);
    fmt::print("Ferry is {} in {} {}.\n", off ? "off" : "on", pass.found,
               pass.found == 1 ? "process" : "processes");
    if (!off && pass.native > 0)
        fmt::print("It cannot accelerate {} of them; `ferry stat {}` says why.\n", pass.native,
                   root);
}

} // namespace ferry
