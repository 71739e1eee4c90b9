#include "report/wording.h"

#include "base/shell.h"
#include "base/strings.h"
#include "report/quantities.h"

#include <fmt/format.h>

#include <algorithm>

namespace ferry {
namespace {

constexpr size_t most_calls = 10;
constexpr size_t most_steps = 24;
constexpr size_t most_errors = 3;
constexpr size_t most_programs = 5;
constexpr size_t longest_fact = 260;

std::span<const size_t> first_of(const std::vector<size_t> &all, size_t most) {
    return {all.data(), std::min(all.size(), most)};
}

// A C++ function is known by its name; its parameters would fill the line.
std::string without_parameters(const std::string &function) {
    const size_t end = function.rfind(')');
    if (end == std::string::npos || function.find("::", end) != std::string::npos)
        return function;
    int depth = 0;
    for (size_t i = end; i > 0; i--) {
        depth += (function[i] == ')') - (function[i] == '(');
        if (depth == 0)
            return function.substr(0, i);
    }
    return function;
}

std::string run_text(const Profile &profile) {
    uint64_t threads = 0;
    for (const Thread &thread : profile.threads)
        threads += thread.count;
    std::string text = count_text(threads, "thread");
    if (profile.seconds > 0)
        text = time_text(std::min(profile.seconds, 1e99) * 1e9) + ", " + text;
    return profile.ending.empty() ? text : text + "; " + printable(profile.ending);
}

std::string calls_text(const Weight &total, bool timed) {
    const std::string calls = fmt::format("{}, of which {} failed", count_text(total.calls),
                                          count_text(error_count(total)));
    if (!timed)
        return calls + "; not timed (strace needs -T for that)";
    const uint64_t waiting = total.ns - busy_ns(total);
    return fmt::format("{}; they took {}{}", calls, time_text(busy_ns(total)),
                       waiting ? ", and waited " + time_text(waiting) + " more" : "");
}

void add_programs(std::vector<Fact> &facts, const char *label, const std::vector<Gap> &programs) {
    for (size_t i = 0; i < std::min(programs.size(), most_programs); i++)
        facts.push_back({label, shortened(printable(programs[i].program), 80) + ", because " +
                                    printable(programs[i].reason)});
    if (programs.size() > most_programs)
        facts.push_back({label, count_text(programs.size() - most_programs, "more program")});
}

} // namespace

std::string shortened(const std::string &text, size_t width) {
    if (text.size() <= width)
        return text;
    const size_t kept = width - std::min<size_t>(width, 3);
    return text.substr(0, kept - kept / 2) + "..." + text.substr(text.size() - kept / 2);
}

std::string base_name(const std::string &path) {
    return printable(path.substr(path.rfind('/') + 1));
}

std::string call_text(const Node &node) {
    std::string text = shortened(printable(node.call), 24);
    if (node.detail != DETAIL_none)
        text += fmt::format("({})", name_of(node.detail));
    if (node.kind != FILE_KIND_none && node.kind != FILE_KIND_unknown)
        text += fmt::format(" {}", name_of(node.kind));
    return text;
}

Place place_of(const Node &node, const Profile &profile) {
    if (!node.site)
        return {};
    const Site &site = profile.sites[*node.site];
    const Frame frame = site.frames.empty() ? Frame() : site.frames.front();
    Place place{printable(without_parameters(frame.function)), base_name(frame.file),
                !frame.file.empty()};
    if (!place.in_source)
        place.location = fmt::format("{}+{:#x}", base_name(site.module), site.address);
    else if (frame.line != 0)
        place.location += fmt::format(":{}", frame.line);
    return place;
}

std::string place_text(const Node &node, const Profile &profile, size_t width) {
    const Place place = place_of(node, profile);
    if (place.function.empty())
        return shortened(place.location, width);
    const size_t beside_function = width - std::min(width, place.function.size() + 3);
    const std::string location =
        " (" + shortened(place.location, std::max(width / 2, beside_function)) + ")";
    return shortened(place.function, width - location.size()) + location;
}

std::string errors_text(const Weight &weight) {
    std::vector<std::pair<std::string, uint64_t>> errors(weight.errors.begin(),
                                                         weight.errors.end());
    std::ranges::stable_sort(errors, std::greater(), [](const auto &each) { return each.second; });
    std::vector<std::string> parts;
    for (size_t i = 0; i < std::min(errors.size(), most_errors); i++)
        parts.push_back(count_text(errors[i].second) + " " +
                        shortened(printable(errors[i].first), 24));
    if (errors.size() > most_errors)
        parts.emplace_back("others");
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<Fact> header_facts(const Analysis &analysis) {
    const Profile &profile = analysis.profile;
    std::vector<Fact> facts;
    if (!profile.command.empty())
        facts.push_back({"Command", shell_line(profile.command)});
    facts.push_back({"Run", run_text(profile)});
    facts.push_back({"Calls", calls_text(analysis.graph.total, profile.timed)});
    if (profile.source == Source::strace)
        facts.push_back({"Source", "a log of strace, which slows every call down"});
    if (profile.lost_calls > 0)
        facts.push_back(
            {"Lost", profile.source == Source::strace
                         ? count_text(profile.lost_calls, "line") + ", cut or garbled"
                         : count_text(profile.lost_calls, "call") + ", for lack of room"});
    std::vector<Gap> closed;
    closed.reserve(analysis.graph.obstacles.size());
    for (const auto &[program, obstacle] : analysis.graph.obstacles)
        closed.push_back({program, reason_explanation(obstacle)});
    add_programs(facts, "Runs natively", closed);
    add_programs(facts, "Not recorded", profile.gaps);
    for (Fact &fact : facts)
        fact.text = shortened(fact.text, longest_fact);
    return facts;
}

std::string prediction_text(const Analysis &analysis) {
    const Weight &total = analysis.graph.total;
    const auto amount = [&total](int64_t saved) {
        return saved <= 0
                   ? "no calls"
                   : fmt::format("about {} of {} ({})", count_text(saved),
                                 count_text(total.calls, "call"), percent_text(saved, total.calls));
    };
    const std::string plain =
        fmt::format("Prediction: ferry run would save {}.", amount(total.saved));
    return analysis.next.remedy == Remedy::threads && total.saved_with_threads > total.saved
               ? fmt::format("{} With --threads it would save {}.", plain,
                             amount(total.saved_with_threads))
               : plain;
}

std::string next_step_text(const NextStep &next) {
    if (next.command.empty())
        return fmt::format("{}: {}.", title_of(next.remedy), next.why);
    return fmt::format("Try this next, because {}:", next.why);
}

std::string headline(const Sequence &sequence, const Analysis &analysis) {
    return fmt::format("{} of {}, {} times: {} of all calls{}", sequence.loop ? "Loop" : "Sequence",
                       count_text(sequence.nodes.size(), "call"), count_text(sequence.times),
                       percent_text(sequence.calls, analysis.graph.total.calls),
                       analysis.profile.timed ? ", " + time_text(sequence.busy_ns) : "");
}

std::span<const size_t> listed_steps(const Sequence &sequence) {
    return first_of(sequence.nodes, most_steps);
}

std::string unlisted_steps_text(const Sequence &sequence) {
    const size_t rest = sequence.nodes.size() - listed_steps(sequence).size();
    return rest == 0 ? "" : "... and " + count_text(rest, "more call");
}

std::span<const size_t> listed_calls(const Analysis &analysis) {
    return first_of(analysis.costliest, most_calls);
}

const char *costliest_title(const Profile &profile) {
    return profile.timed ? "Costliest calls, by time not spent waiting" : "Most frequent calls";
}

std::vector<std::string> cost_titles(const Profile &profile) {
    std::vector<std::string> titles{"CALLS", "BYTES", "ERRORS", "SAVED"};
    if (profile.timed)
        titles.insert(titles.begin(), {"TIME", "WAITING"});
    return titles;
}

std::vector<std::string> cost_cells(const Weight &weight, const Profile &profile) {
    const uint64_t errors = error_count(weight);
    const uint64_t waiting = weight.ns - busy_ns(weight);
    // Beyond this, the digits would not fit a column.
    const auto count = [](uint64_t number) {
        return number < 10'000'000 ? count_text(number) : large_count_text(number);
    };
    std::vector<std::string> cells{
        count(weight.calls),
        weight.bytes ? bytes_text(weight.bytes) : "-",
        errors ? count(errors) : "-",
        weight.saved > 0   ? count(weight.saved)
        : weight.saved < 0 ? "-" + count(-static_cast<uint64_t>(weight.saved))
                           : "-",
    };
    if (profile.timed)
        cells.insert(cells.begin(),
                     {time_text(busy_ns(weight)), waiting ? time_text(waiting) : "-"});
    return cells;
}

} // namespace ferry
