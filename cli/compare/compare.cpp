#include "compare/compare.h"

#include "base/failure.h"
#include "compare/verdict.h"
#include "run/preload.h"

namespace ferry {
namespace {

// Native, Ferry, Ferry, native, and so on: a steady drift then favours neither side.
bool is_ferry_run(int run) {
    return run % 4 == 1 || run % 4 == 2;
}

std::vector<Trial> run_trials(const Plan &plan) {
    std::vector<Trial> trials;
    Progress progress(2 * plan.pairs);
    for (int run = 0; run < 2 * plan.pairs; run++) {
        progress.begin_run(is_ferry_run(run));
        const Trial &trial = trials.emplace_back(run_trial(plan, is_ferry_run(run), progress));
        if (!trial.load.errors.empty())
            break;
        progress.end_run(describe_trial(trial));
    }
    return trials;
}

} // namespace

void compare(const Plan &plan, bool as_json) {
    // Find what is wrong now rather than minutes in.
    check_work_pattern(plan.work_pattern);
    preload_library();
    if (const reason obstacle = command_obstacle(plan.server))
        complain(native_notice(plan.server.front(), obstacle));
    print_verdict(run_trials(plan), as_json);
}

} // namespace ferry
