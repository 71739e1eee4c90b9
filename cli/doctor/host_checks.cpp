#include "doctor/host_checks.h"

#include "base/failure.h"
#include "base/strings.h"
#include "control/host.h"
#include "job/job.h"
#include "live/survey.h"
#include "run/launch.h"
#include "run/preload.h"

#include <fmt/core.h>
#include <linux/io_uring.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <cstring>

namespace ferry {
namespace {

using namespace std::chrono_literals;

constexpr auto probe_limit = 5s;

std::string first_line(const std::string &text) {
    return text.substr(0, text.find('\n'));
}

// In a throwaway child, because a seccomp filter may kill. Nothing if it worked, or else why not.
std::optional<std::string> failure_of(void (*attempt)()) {
    Job child({.exec = [attempt] {
        const rlimit no_core{};
        setrlimit(RLIMIT_CORE, &no_core);
        try {
            attempt();
        } catch (const Failure &failure) {
            fmt::print(stderr, "{}", failure.what());
        }
    }});
    if (child.wait(probe_limit) != 0)
        return "the attempt is fatal";
    return child.output().empty() ? std::nullopt : std::optional(child.output());
}

Finding check_version(const char *topic, const std::string &version, const char *minimum) {
    if (strverscmp(version.c_str(), minimum) >= 0)
        return {topic, Grade::ok, version};
    return {topic, Grade::problem, version, fmt::format("Ferry needs {} or newer.", minimum)};
}

Finding check_kernel() {
    utsname system{};
    uname(&system);
    return check_version("Linux", system.release, "6.1");
}

// This command is static, so its own glibc says nothing about the host's.
Finding check_glibc() {
    Job getconf(shell_job("command -p getconf GNU_LIBC_VERSION"));
    if (getconf.wait(probe_limit) != 0)
        return {"glibc", Grade::problem, "not found",
                "Ferry runs only in programs that use glibc."};
    const std::string answer = first_line(getconf.output());
    return check_version("glibc", answer.substr(answer.find(' ') + 1), "2.36");
}

bool anyone_can_read(std::filesystem::path path) {
    const auto allows = [&](std::filesystem::perms right) {
        return (std::filesystem::status(path).permissions() & right) == right;
    };
    bool can = allows(std::filesystem::perms::others_read);
    while (can && path.has_relative_path()) {
        path = path.parent_path();
        can = allows(std::filesystem::perms::others_exec);
    }
    return can;
}

Finding check_library() {
    const char *topic = "library";
    try {
        const auto library = preload_library();
        if (anyone_can_read(library))
            return {topic, Grade::ok, printable(library.native())};
        return {topic, Grade::note, printable(library.native()) + ", which some users cannot read",
                "Programs that a server starts as another user cannot load it. Move Ferry to a "
                "public folder."};
    } catch (const Failure &failure) {
        return {topic, Grade::problem, failure.what(),
                "Keep Ferry's bin and lib folders side by side."};
    }
}

Finding check_rewriting() {
    const char *topic = "code rewriting";
    const auto failure = failure_of([] {
        if (!host_allows_rewriting())
            throw Failure("denied");
    });
    if (!failure)
        return {topic, Grade::ok, "allowed"};
    return {topic, Grade::problem, *failure + ", as by MemoryDenyWriteExecute or SELinux",
            keep_protection};
}

Finding check_seccomp() {
    const char *topic = "seccomp";
    if (!host_has_seccomp_filter())
        return {topic, Grade::ok, "no filter"};
    if (host_filter_allows_ferry())
        return {topic, Grade::ok, "a filter, which allows what Ferry needs"};
    return {topic, Grade::problem, "a filter, which forbids calls that Ferry needs",
            keep_protection};
}

Finding check_ring() {
    const char *topic = "io_uring";
    const auto failure = failure_of([] {
        io_uring_params parameters{};
        if (syscall(SYS_io_uring_setup, 1, &parameters) < 0)
            throw system_failure("refused");
    });
    if (!failure)
        return {topic, Grade::ok, "available"};
    return {topic, Grade::note, *failure,
            "Only the ring engine needs it, and the others do as well on most hosts."};
}

Finding check_isolation() {
    const char *topic = "page-table isolation";
    const std::string meltdown = read_file("/sys/devices/system/cpu/vulnerabilities/meltdown");
    if (meltdown.empty())
        return {topic, Grade::ok, "unknown"};
    const bool on = meltdown.find("PTI") != std::string::npos;
    return {topic, Grade::ok, on ? "on, which makes each crossing dearer" : "off"};
}

Finding check_engine(bool ring_available) {
    const long crossing = host_crossing_ns();
    std::string choice = "ring";
    if (crossing <= RING_BREAK_EVEN_NS)
        choice = fmt::format("direct, since the ring pays above {} ns", RING_BREAK_EVEN_NS);
    else if (host_has_seccomp_filter())
        choice = "direct, since the ring would get around the seccomp filter";
    else if (!ring_available)
        choice = "direct, since io_uring is refused";
    return {"engine", Grade::ok,
            fmt::format("a crossing takes {} ns; auto picks {}", crossing, choice)};
}

Finding check_low_water_mark() {
    const char *topic = "tcp_notsent_lowat";
    if (!host_has_low_water_mark())
        return {topic, Grade::ok, "not set"};
    return {topic, Grade::problem, "set for every socket, so Ferry holds no output",
            "Run `sysctl net.ipv4.tcp_notsent_lowat=4294967295`."};
}

Finding check_ptrace_scope() {
    const char *topic = "stat, off and on";
    const std::string scope = first_line(read_file("/proc/sys/kernel/yama/ptrace_scope"));
    if (scope.empty() || scope == "0")
        return {topic, Grade::ok, "work on your own processes, and for root on all"};
    if (scope == "3")
        return {topic, Grade::note, "work for nobody (kernel.yama.ptrace_scope is 3)",
                "`ferry run --log FILE` still works."};
    return {topic, Grade::note, "need root (kernel.yama.ptrace_scope is " + scope + ")",
            "Use sudo with them."};
}

// The proof of the rest.
Finding check_trial_run() {
    const char *topic = "trial run";
    Job shell({.exec = [] { exec_with_ferry({"/bin/sh", "-c", "echo started; sleep 10"}); }});
    for (auto waited = 0ms; shell.output().empty() && waited < probe_limit; waited += 10ms)
        shell.wait(10ms);
    if (shell.output() != "started\n" || shell.wait())
        return {topic, Grade::problem, "a shell does not start under Ferry" + shell.last_words()};
    const Survey survey = survey_tree(shell.processes().at(0).pid);
    if (!survey.unreachable.empty())
        return {topic, Grade::ok, "a shell starts under Ferry"};
    const Member &member = survey.members.at(1); // after the keeper
    if (member.obstacle != REASON_none)
        return {topic, Grade::problem, native_notice("a shell", member.obstacle)};
    if (!member.has_runtime)
        return {topic, Grade::problem, "a shell starts, but does not load Ferry"};
    return {topic, Grade::ok, "a shell runs under Ferry"};
}

} // namespace

Findings examine_host() {
    const Finding ring = check_ring();
    Findings findings{
        check_kernel(),         check_glibc(),
        check_library(),        check_rewriting(),
        check_seccomp(),        ring,
        check_isolation(),      check_engine(ring.grade == Grade::ok),
        check_low_water_mark(), check_ptrace_scope(),
    };
    if (!has_problem(findings))
        findings.push_back(check_trial_run());
    return findings;
}

} // namespace ferry
