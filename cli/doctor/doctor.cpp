#include "doctor/doctor.h"

#include "base/failure.h"
#include "base/strings.h"
#include "doctor/host_checks.h"
#include "doctor/unit_checks.h"

#include <fmt/core.h>

#include <array>

namespace ferry {
namespace {

void print_findings(const Findings &findings) {
    constexpr std::array grade_names{"ok", "note", "problem"};
    constexpr const char *row = "{:<7}  {:<22}  {}\n";
    for (const Finding &finding : findings) {
        fmt::print(row, grade_names.at(static_cast<size_t>(finding.grade)), finding.topic,
                   finding.fact);
        if (!finding.advice.empty())
            fmt::print(row, "", "", finding.advice);
    }
}

void diagnose_host() {
    const Findings findings = examine_host();
    print_findings(findings);
    if (has_problem(findings))
        throw Failure("Ferry cannot help here");
    fmt::print("\nFerry works here. To see whether it helps your server, try:\n"
               "  ferry compare --load 'wrk -d5 http://127.0.0.1:PORT/' -- SERVER [ARG...]\n");
}

void diagnose_units(const std::vector<std::string> &names) {
    std::vector<Unit> units;
    std::ranges::transform(names, std::back_inserter(units), read_unit);
    std::string kept_off;
    for (const Unit &unit : units) {
        const Findings findings = examine_unit(unit);
        fmt::print("{}{}\n", &unit == &units.front() ? "" : "\n", printable(unit.name));
        print_findings(findings);
        if (has_problem(findings))
            kept_off += (kept_off.empty() ? "" : ", ") + printable(unit.name);
    }
    if (!kept_off.empty())
        throw Failure("Ferry cannot help in " + kept_off);
}

} // namespace

void print_diagnosis(const std::vector<std::string> &units) {
    if (units.empty())
        diagnose_host();
    else
        diagnose_units(units);
}

} // namespace ferry
