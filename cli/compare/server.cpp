#include "compare/server.h"

#include "base/failure.h"
#include "base/strings.h"
#include "compare/cpu.h"
#include "live/survey.h"

#include <fmt/core.h>

#include <algorithm>

namespace ferry {
namespace {

using namespace std::chrono_literals;

JobSpec server_job(const Plan &plan, bool with_ferry) {
    return {
        .exec = [&plan,
                 with_ferry] { (with_ferry ? exec_with_ferry : exec_natively)(plan.server); },
        .may_daemonise = true,
        .time_to_stop = std::chrono::duration<double>(plan.timeout_seconds),
    };
}

void note_native_processes(std::set<std::string> &notes, pid_t keeper) {
    const Survey survey = survey_tree(keeper);
    for (const Member &member : survey.members)
        if (member.pid != keeper && member.obstacle != REASON_none)
            notes.insert(native_notice(member.name, member.obstacle));
    if (survey.unreachable.empty() && std::ranges::none_of(survey.members, &Member::has_runtime))
        notes.insert("none of the server's processes loaded Ferry");
}

} // namespace

Server::Server(const Plan &plan, bool with_ferry)
    : under_ferry(with_ferry), earlier_listeners(visible_listeners(getpid())),
      job(server_job(plan, with_ferry)) {}

std::string Server::title() const {
    return under_ferry ? "the server under Ferry" : "the native server";
}

void Server::wait_until_ready(const Plan &plan) {
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::duration<double>(plan.timeout_seconds);
    const auto time_left = [&] { return deadline - std::chrono::steady_clock::now(); };
    const auto is_ready = [&] {
        return plan.ready.empty() ? !listeners_of(job.processes()).empty()
                                  : Job(shell_job(plan.ready)).wait(time_left()) == 0;
    };
    do {
        if (time_left() < 0s)
            throw Failure(fmt::format("{} {} within {} s; see --ready and --timeout{}", title(),
                                      plan.ready.empty() ? "did not listen" : "was not ready",
                                      plan.timeout_seconds, job.last_words()));
        require_running("before it was ready", 30ms);
    } while (!is_ready());
    refuse_shared_port();
}

// With SO_REUSEPORT the server starts all the same, and the other process takes part of the load.
void Server::refuse_shared_port() const {
    for (const Listener &own : listeners_of(job.processes()))
        for (const Listener &other : earlier_listeners)
            if (own.port != 0 && own.address == other.address && own.inode != other.inode)
                throw Failure(fmt::format(
                    "port {} is already in use by another process; stop it first", own.port));
}

void Server::require_running(const char *when, std::chrono::duration<double> patience) {
    const auto status = job.wait(patience);
    if (!status)
        return;
    const bool port_taken = job.output().find("Address already in use") != std::string::npos;
    throw Failure(fmt::format("{} ended with status {} {}{}{}", title(), *status, when,
                              port_taken ? ", because its port is already in use" : "",
                              job.last_words()));
}

std::chrono::duration<double> Server::cpu() const {
    return cpu_time(job);
}

std::set<std::string> Server::notes() const {
    std::set<std::string> notes;
    const Processes processes = job.processes();
    for (const Process &process : processes)
        if (process.ignores_children)
            notes.insert(printable(process.name) +
                         " ignores SIGCHLD, so the CPU of its children is lost when they exit");
    if (under_ferry && !processes.empty())
        note_native_processes(notes, processes.front().pid);
    return notes;
}

} // namespace ferry
