#include "live/stat.h"

#include "base/json.h"
#include "base/strings.h"
#include "live/names.h"
#include "live/prometheus.h"
#include "live/tree.h"

#include <fmt/format.h>

#include <algorithm>

namespace ferry {
namespace {

Json counts_json(const Counts &counts) {
    Json object;
    for (const CounterSpec &spec : counter_specs)
        object[spec.name] = counts[spec.index];
    return object;
}

Json survey_json(const Survey &survey) {
    Json processes = Json::array();
    for (const Member &member : survey.members)
        processes.push_back({
            {"pid", member.pid},
            {"name", member.name},
            {"state", state_of(member)},
            {"engine", engine_names[member.chosen_engine]},
            {"reason",
             member.obstacle == REASON_none ? Json() : Json(reason_names[member.obstacle])},
            {"counters", counts_json(member.counts)},
        });
    return {
        {"pid", survey.members.front().pid},
        {"totals", counts_json(survey.totals)},
        {"past", counts_json(survey.past)},
        {"processes", processes},
    };
}

void print_versioned(const Json &fields) {
    Json document{{"version", 1}};
    document.update(fields);
    print_json(document);
}

auto calls(const Counts &counts) {
    return fmt::group_digits(counts[COUNTER_calls]);
}

auto entries(const Counts &counts) {
    return fmt::group_digits(counts[COUNTER_kernel_entries]);
}

void print_families(const HostSurvey &host) {
    constexpr const char *row = "{:>8}  {:<15}  {:>9}  {:>6}  {:>14}  {:>14}\n";
    fmt::print(row, "PID", "NAME", "PROCESSES", "ON", "CALLS", "KERNEL ENTRIES");
    for (const Survey &family : host.families) {
        const Member &first = family.members.front();
        fmt::print(row, first.pid, printable(first.name), family.members.size(),
                   std::ranges::count(family.members, std::string_view("on"), state_of),
                   calls(family.totals), entries(family.totals));
    }
}

void print_processes(const Survey &survey) {
    constexpr const char *row = "{:>8}  {:<15}  {:<6}  {:<6}  {:>14}  {:>14}\n";
    fmt::print(row, "PID", "NAME", "STATE", "ENGINE", "CALLS", "KERNEL ENTRIES");
    for (const Member &member : survey.members) {
        if (member.has_runtime)
            fmt::print(row, member.pid, printable(member.name), state_of(member),
                       engine_names[member.chosen_engine], calls(member.counts),
                       entries(member.counts));
        else
            fmt::print(row, member.pid, printable(member.name), state_of(member), "-", "-", "-");
    }
    if (survey.past != Counts{})
        fmt::print(row, "", "(past)", "", "", calls(survey.past), entries(survey.past));
    fmt::print(row, "", "(total)", "", "", calls(survey.totals), entries(survey.totals));
}

void print_balance(const Counts &totals) {
    const uint64_t made = totals[COUNTER_calls];
    const uint64_t entered = totals[COUNTER_kernel_entries];
    if (made > entered)
        fmt::print("\nFerry saved {} kernel entries, {:.1f}% of the calls made.\n",
                   fmt::group_digits(made - entered),
                   100.0 * static_cast<double>(made - entered) / static_cast<double>(made));
    else
        fmt::print("\nFerry has saved no kernel entries so far.\n");
}

std::string counter_lines(const Counts &totals, counter_group group) {
    std::string lines;
    for (const CounterSpec &spec : counter_specs)
        if (spec.group == group && totals[spec.index] != 0)
            lines +=
                fmt::format("{:>14}  {}\n", fmt::group_digits(totals[spec.index]), spec.meaning);
    return lines;
}

std::string obstacle_lines(const Survey &survey) {
    std::string lines;
    for (const Member &member : survey.members) {
        const std::string who = fmt::format("  {} ({})", printable(member.name), member.pid);
        if (member.obstacle != REASON_none)
            lines += fmt::format("{} runs natively because {}\n", who,
                                 reason_explanation(member.obstacle));
        else if (!member.has_runtime)
            lines += fmt::format("{} has not loaded Ferry\n", who);
        else if (member.off)
            lines += fmt::format("{} is switched off; `ferry on {}` resumes\n", who, member.pid);
    }
    return lines;
}

void print_section(const char *title, const std::string &lines) {
    if (!lines.empty())
        fmt::print("\n{}\n{}", title, lines);
}

} // namespace

void print_stat(pid_t root, bool as_json) {
    const Survey survey = survey_tree(root);
    std::ranges::for_each(survey.unreachable, complain);
    if (std::ranges::none_of(survey.members, &Member::has_runtime) &&
        survey.members.front().obstacle == REASON_none)
        throw not_under_ferry(root);
    if (as_json) {
        print_versioned(survey_json(survey));
        return;
    }
    print_processes(survey);
    print_balance(survey.totals);
    print_section("What was saved", counter_lines(survey.totals, GROUP_SAVED));
    print_section("Why not more",
                  counter_lines(survey.totals, GROUP_DECLINED) + obstacle_lines(survey));
    print_section("Threads", counter_lines(survey.totals, GROUP_THREADS));
    print_section("Trips home", counter_lines(survey.totals, GROUP_TRIP));
    print_section("Events", counter_lines(survey.totals, GROUP_EVENT));
}

void print_host_stat(StatFormat format) {
    const HostSurvey host = survey_host();
    if (format == StatFormat::prometheus) {
        print_prometheus(host);
        return;
    }
    if (!host.unreachable.empty())
        complain(fmt::format("{} of the processes could not be inspected; the first: {}",
                             host.unreachable.size(), host.unreachable.front()));
    if (format == StatFormat::table) {
        print_families(host);
        return;
    }
    Json families = Json::array();
    std::ranges::transform(host.families, std::back_inserter(families), survey_json);
    print_versioned({{"families", families}, {"unreachable", host.unreachable.size()}});
}

} // namespace ferry
