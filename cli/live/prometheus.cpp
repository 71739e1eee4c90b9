#include "live/prometheus.h"

#include "base/json.h"
#include "base/processes.h"
#include "base/strings.h"
#include "live/names.h"

#include <fmt/core.h>

#include <map>

namespace ferry {
namespace {

// On printable ASCII, JSON's escapes are those of a label.
std::string label(const char *name, const std::string &value) {
    return fmt::format("{}={}", name, Json(printable(value)).dump());
}

std::string unit_of(pid_t pid) {
    std::string unit;
    for (const std::string &piece : split(read_file(proc_path(pid, "cgroup")), "/\n"))
        if (piece.ends_with(".service") || piece.ends_with(".scope"))
            unit = piece;
    return unit;
}

std::string labels_of(const Survey &family) {
    const Member &first = family.members.front();
    return fmt::format("{},{},{}", label("name", first.name),
                       label("pid", std::to_string(first.pid)), label("unit", unit_of(first.pid)));
}

void announce(const std::string &metric, const char *type, const char *meaning) {
    fmt::print("# HELP {0} {1}\n# TYPE {0} {2}\n", metric, meaning, type);
}

void print_states(const Survey &family, const std::string &labels) {
    std::map<std::string, int> counts;
    for (const Member &member : family.members)
        counts[label("state", state_of(member)) + "," +
               label("reason",
                     member.obstacle == REASON_none ? "" : reason_names[member.obstacle])]++;
    for (const auto &[state, count] : counts)
        fmt::print("ferry_processes{{{},{}}} {}\n", labels, state, count);
}

} // namespace

void print_prometheus(const HostSurvey &host) {
    std::vector<std::string> labels;
    std::ranges::transform(host.families, std::back_inserter(labels), labels_of);
    announce("ferry_unreachable_processes", "gauge", "processes that could not be inspected");
    fmt::print("ferry_unreachable_processes {}\n", host.unreachable.size());
    announce("ferry_processes", "gauge", "live processes that have loaded Ferry");
    for (size_t i = 0; i < labels.size(); i++)
        print_states(host.families[i], labels[i]);
    for (const CounterSpec &spec : counter_specs) {
        const std::string metric = fmt::format("ferry_{}_total", spec.name);
        announce(metric, "counter", spec.meaning);
        for (size_t i = 0; i < labels.size(); i++)
            fmt::print("{}{{{}}} {}\n", metric, labels[i], host.families[i].totals[spec.index]);
    }
}

} // namespace ferry
