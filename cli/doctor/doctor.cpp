#include "doctor/doctor.h"

#include "base/failure.h"
#include "doctor/checks.h"

#include <fmt/core.h>

#include <array>

namespace ferry {

void print_diagnosis() {
    constexpr std::array grade_names{"ok", "note", "problem"};
    constexpr const char *row = "{:<7}  {:<20}  {}\n";
    const auto findings = examine_host();
    for (const Finding &finding : findings) {
        fmt::print(row, grade_names.at(static_cast<size_t>(finding.grade)), finding.topic,
                   finding.fact);
        if (!finding.advice.empty())
            fmt::print(row, "", "", finding.advice);
    }
    if (has_problem(findings))
        throw Failure("Ferry cannot help here yet; fix each problem and run `ferry doctor` again");
    fmt::print("\nFerry works here. To see whether it helps your server, try:\n"
               "  ferry compare --load 'wrk -d5 http://127.0.0.1:PORT/' -- SERVER [ARG...]\n");
}

} // namespace ferry
