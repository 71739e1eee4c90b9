#include "compare/trial.h"

#include "base/failure.h"
#include "compare/server.h"

#include <fmt/core.h>

#include <algorithm>

namespace ferry {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

// Below this share of one core, a server is only running its timers.
constexpr double idle_share = 0.002;

// Waits until the load ends or `limit` is up, and returns the time that took.
Seconds attend(Job &load, Server &server, Seconds limit, const char *activity,
               const Progress &progress) {
    const auto start = std::chrono::steady_clock::now();
    Seconds elapsed{};
    std::optional<int> status;
    while (!status && elapsed < limit) {
        progress.show(fmt::format("{}, {:.0f} s", activity, elapsed.count()));
        status = load.wait(std::min<Seconds>(1s, limit - elapsed));
        elapsed = std::chrono::steady_clock::now() - start;
        // A dying server fails its load, and is the better explanation.
        server.require_running("during the load", status.value_or(0) != 0 ? 300ms : 0ms);
    }
    if (status && *status != 0)
        throw Failure(fmt::format("no verdict: the load failed with status {}{}", *status,
                                  load.last_words()));
    return elapsed;
}

void require_measurable(const Trial &trial, const Plan &plan, const Job &load) {
    if (trial.load.unit.empty())
        throw Failure((plan.work_pattern.empty()
                           ? "cannot tell how much work the load did: it is not wrk, ab, "
                             "redis-benchmark or sysbench, so give --work REGEX"
                           : "--work matches nothing that the load printed") +
                      load.last_words());
    if (trial.load.work <= 0)
        throw Failure("the load did no work" + load.last_words());
    if (trial.cpu_seconds <= idle_share * trial.wall_seconds)
        throw Failure(
            "the server was idle during the load: aim the load at it, or make it heavier");
}

} // namespace

Trial run_trial(const Plan &plan, bool with_ferry, const Progress &progress) {
    progress.show("starting the server");
    Server server(plan, with_ferry);
    server.wait_until_ready(plan);
    if (plan.warmup_seconds > 0) {
        Job warmup(shell_job(plan.load));
        attend(warmup, server, Seconds(plan.warmup_seconds), "warming up", progress);
    }

    Trial trial;
    trial.with_ferry = with_ferry;
    const Seconds cpu_before = server.cpu();
    Job load(shell_job(plan.load));
    trial.wall_seconds = attend(load, server, Seconds::max(), "measuring", progress).count();
    trial.cpu_seconds = (server.cpu() - cpu_before).count();
    trial.notes = server.notes();
    server.require_running("during the load");
    trial.load = read_load_output(load.output(), plan.load, plan.work_pattern);
    if (trial.load.errors.empty())
        require_measurable(trial, plan, load);
    progress.show("stopping the server");
    return trial;
}

} // namespace ferry
