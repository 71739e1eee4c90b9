#include "doctor/systemd.h"

#include "base/capture.h"
#include "base/strings.h"

namespace ferry {
namespace {

std::vector<std::string> ask(const char *question) {
    const auto tool = search_path("systemd-analyze");
    if (!tool)
        return {};
    setenv("SYSTEMD_COLORS", "0", 1);
    return split(capture({*tool, "--no-pager", question}).output, "\n");
}

} // namespace

std::vector<std::filesystem::path> unit_folders() {
    const auto lines = ask("unit-paths");
    return {lines.begin(), lines.end()};
}

CallGroups call_groups() {
    CallGroups groups;
    std::string group;
    for (const std::string &line : ask("syscall-filter")) {
        const auto words = split(line, " ");
        if (line.starts_with('@'))
            group = line;
        else if (words.size() == 1)
            groups[group].push_back(words.front());
    }
    return groups;
}

} // namespace ferry
