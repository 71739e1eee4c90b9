#include "compare/verdict.h"

#include "base/failure.h"
#include "base/json.h"
#include "base/strings.h"
#include "compare/statistics.h"

#include <fmt/format.h>

#include <cmath>

namespace ferry {
namespace {

using Trials = std::vector<Trial>;

// One figure on both sides.
struct Contrast {
    double native;
    double ferry;
    Ratio ratio; // Ferry's over the native one
};

Contrast contrast(const Trials &trials, double (Trial::*figure)() const) {
    std::vector<double> native;
    std::vector<double> ferry;
    for (const Trial &trial : trials)
        (trial.with_ferry ? ferry : native).push_back((trial.*figure)());
    return {geometric_mean(native), geometric_mean(ferry), paired_ratio(ferry, native)};
}

bool shows_difference(const Ratio &ratio) {
    return ratio.high < 1 || ratio.low > 1;
}

std::set<std::string> notes_of(const Trials &trials) {
    std::set<std::string> notes;
    for (const Trial &trial : trials)
        notes.insert(trial.notes.begin(), trial.notes.end());
    return notes;
}

std::string duration_text(double seconds) {
    if (seconds < 1e-3)
        return fmt::format("{:.2f} us", seconds * 1e6);
    return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string rate_text(double rate) {
    return rate < 100 ? fmt::format("{:.2f}", rate)
                      : fmt::format("{}", fmt::group_digits(std::llround(rate)));
}

double percent_change(double ratio) {
    return 100 * (ratio - 1);
}

void print_row(const std::string &title, const Contrast &figure, std::string (*text)(double)) {
    fmt::print("{:<18} {:>11} {:>11} {:>+8.1f}%   {:+.1f}% to {:+.1f}%\n", title,
               text(figure.native), text(figure.ferry), percent_change(figure.ratio.estimate),
               percent_change(figure.ratio.low), percent_change(figure.ratio.high));
}

void print_text(const Trials &trials) {
    const std::string &unit = trials.front().load.unit;
    const Contrast cpu = contrast(trials, &Trial::cpu_per_unit);
    fmt::print("\n{:<18} {:>11} {:>11} {:>9}   {:.0f}% confidence, {} pairs\n", "", "native",
               "Ferry", "change", 100 * confidence, trials.size() / 2);
    print_row("CPU per " + unit, cpu, duration_text);
    print_row(unit + "s a second", contrast(trials, &Trial::units_per_second), rate_text);
    if (shows_difference(cpu.ratio))
        fmt::print("\nWith Ferry, this server uses {:.1f}% {} CPU per {}.\n",
                   std::abs(percent_change(cpu.ratio.estimate)),
                   cpu.ratio.estimate < 1 ? "less" : "more", unit);
    else
        fmt::print("\nThere is no difference that these runs can tell from noise.\n"
                   "More --pairs or a longer load would narrow the interval.\n");
    for (const std::string &note : notes_of(trials))
        fmt::print("Note: {}.\n", note);
}

Json contrast_json(const Contrast &figure) {
    return {
        {"native", figure.native}, {"ferry", figure.ferry},     {"ratio", figure.ratio.estimate},
        {"low", figure.ratio.low}, {"high", figure.ratio.high},
    };
}

Json verdict_json(const Trials &trials) {
    Json document = {
        {"version", 1},
        {"verdict", nullptr},
        {"unit", trials.front().load.unit},
        {"confidence", confidence},
        {"cpu_seconds_per_unit", nullptr},
        {"units_per_second", nullptr},
        {"notes", notes_of(trials)},
        {"runs", Json::array()},
    };
    for (const Trial &trial : trials)
        document["runs"].push_back({
            {"side", trial.with_ferry ? "ferry" : "native"},
            {"work", trial.load.work},
            {"cpu_seconds", trial.cpu_seconds},
            {"wall_seconds", trial.wall_seconds},
            {"errors", trial.load.errors},
        });
    if (!trials.back().load.errors.empty())
        return document;
    const Contrast cpu = contrast(trials, &Trial::cpu_per_unit);
    const char *direction = cpu.ratio.estimate < 1 ? "less_cpu" : "more_cpu";
    document["verdict"] = shows_difference(cpu.ratio) ? direction : "no_difference";
    document["cpu_seconds_per_unit"] = contrast_json(cpu);
    document["units_per_second"] = contrast_json(contrast(trials, &Trial::units_per_second));
    return document;
}

} // namespace

std::string describe_trial(const Trial &trial) {
    return fmt::format("{0} of CPU per {1}, {2} {1}s a second", duration_text(trial.cpu_per_unit()),
                       trial.load.unit, rate_text(trial.units_per_second()));
}

void print_verdict(const Trials &trials, bool as_json) {
    if (as_json)
        print_json(verdict_json(trials));
    const Trial &last = trials.back();
    if (!last.load.errors.empty())
        throw Failure(fmt::format("no verdict: the load saw errors {} ({})",
                                  last.with_ferry ? "under Ferry" : "in a native run",
                                  printable(last.load.errors.front())));
    if (!as_json)
        print_text(trials);
}

} // namespace ferry
