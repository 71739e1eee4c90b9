#include "report/report.h"

#include "base/failure.h"
#include "base/output.h"
#include "base/strings.h"
#include "report/dot.h"
#include "report/json.h"
#include "report/page.h"
#include "report/terminal.h"
#include "strace/load.h"

#include <cstdio>
#include <filesystem>

namespace ferry {
namespace {

// Absolute, because a build changes its directory. The compiler reads no logs and no pipes.
std::string path_for_compiler(const Profile &profile, const std::string &file) {
    std::error_code unreadable;
    if (profile.source != Source::ferry || file == "-" ||
        !std::filesystem::is_regular_file(file, unreadable))
        return "";
    return std::filesystem::canonical(file, unreadable);
}

void refuse_to_overwrite(const std::vector<std::string> &inputs, const std::string &output) {
    std::error_code missing;
    for (const std::string &input : inputs)
        if (std::filesystem::equivalent(input, output, missing))
            throw Failure("--html would overwrite its input, " + printable(input), Status::usage);
}

} // namespace

void make_report(const ReportRequest &request) {
    if (request.html)
        refuse_to_overwrite(request.files, *request.html);
    Profile profile = load_profile(request.files);
    const std::string path = path_for_compiler(profile, request.files.front());
    const Analysis analysis = analyse(std::move(profile), path);
    if (request.html)
        replace_file(*request.html, html_report(analysis));
    else if (request.json)
        print_report_json(analysis);
    else
        std::fputs((request.dot ? dot_report(analysis) : terminal_report(analysis)).c_str(),
                   stdout);
    if (std::ferror(stdout))
        throw system_failure("cannot write the output");
}

} // namespace ferry
