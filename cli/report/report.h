// `ferry report`: what a profile says, and what Ferry would make of the program.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ferry {

struct ReportRequest {
    std::vector<std::string> files;
    bool json = false;
    bool dot = false;
    std::optional<std::string> html; // the page's path
};

void make_report(const ReportRequest &request);

} // namespace ferry
