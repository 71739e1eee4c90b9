#include "compare/load_output.h"

#include "base/failure.h"
#include "base/strings.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <optional>
#include <regex>

namespace ferry {
namespace {

using Lines = std::vector<std::string>;

struct WorkLine {
    const char *pattern;
    const char *unit;
};

constexpr std::array work_lines{
    WorkLine{R"(^\s*(\d+) requests in \S+, \S+ read)", "request"}, // wrk
    WorkLine{R"(^\s*Complete requests:\s+(\d+))", "request"},      // ab
    WorkLine{R"(^\s*(\d+) requests completed in )", "request"},    // redis-benchmark
    WorkLine{R"(^\s*total number of events:\s+(\d+))", "event"},   // sysbench
};

constexpr std::array error_lines{
    R"(^\s*(Socket errors|Non-2xx or 3xx responses):.* [1-9])",         // wrk
    R"(^\s*(Failed requests|Write errors|Non-2xx responses):\s+[1-9])", // ab
    R"(Error from server:|^Error: |^Could not connect to Redis)",       // redis-benchmark
    R"(^\s*(ignored errors|reconnects):\s+[1-9]|^FATAL: )",             // sysbench
};

// With -q or --csv, redis-benchmark prints one such line a test, with a rate but no count.
constexpr const char *redis_test_line = R"(: ([\d.]+|inf) requests per second(, p50=|\s*$))"
                                        R"csv(|^".*?","([\d.]+|inf)"(,"[\d.]+"){6}\s*$)csv";

Lines lines_of(const std::string &output) {
    constexpr size_t longest_line = 2000; // std::regex recurses for each character
    Lines lines = split(output, "\r\n");
    std::erase_if(lines, [](const std::string &line) { return line.size() > longest_line; });
    return lines;
}

// The first group of each match, or all of it if the pattern has no group.
Lines matches(const Lines &lines, const std::string &pattern) {
    const std::regex regex(pattern);
    const int group = regex.mark_count() > 0 ? 1 : 0;
    Lines found;
    for (const std::string &line : lines)
        found.insert(found.end(),
                     std::sregex_token_iterator(line.begin(), line.end(), regex, group),
                     std::sregex_token_iterator());
    return found;
}

void add_work(LoadResult &result, const Lines &amounts, const char *unit) {
    for (const std::string &text : amounts) {
        const auto amount = to_number<double>(text);
        if (!amount || !std::isfinite(*amount) || *amount < 0)
            throw Failure(fmt::format("--work matched '{}', which is not a plain number; put "
                                      "parentheses around the digits, with no separators",
                                      printable(text)));
        result.work += *amount;
        result.unit = unit;
    }
}

// Nothing unless the command shows it beyond doubt: a script or a variable may hide it.
std::optional<double> redis_requests_per_test(const std::string &command) {
    constexpr double tool_default = 100'000;
    if (matches({command}, R"(redis-benchmark(\s|$))").size() != 1)
        return std::nullopt;
    const Lines counts =
        matches({command.substr(command.find("redis-benchmark"))}, R"(\s-n\s+['"]?([^\s'";|&)]*))");
    if (counts.empty() && command.find_first_of("$`") == std::string::npos)
        return tool_default;
    return counts.size() == 1 ? to_number<unsigned>(counts.front()) : std::nullopt;
}

void add_redis_tests(LoadResult &result, const Lines &lines, const std::string &command) {
    const size_t tests = matches(lines, redis_test_line).size();
    if (tests == 0)
        return;
    const auto requests = redis_requests_per_test(command);
    result.work = static_cast<double>(tests) * requests.value_or(1);
    result.unit = requests ? "request" : "test";
}

Lines errors_in(const Lines &lines) {
    Lines errors;
    for (const char *pattern : error_lines) {
        const std::regex regex(pattern);
        for (const std::string &line : lines)
            if (std::regex_search(line, regex))
                errors.push_back(fmt::to_string(fmt::join(split(line, " \t"), " ")));
    }
    return errors;
}

} // namespace

void check_work_pattern(const std::string &pattern) {
    try {
        matches({}, pattern);
    } catch (const std::regex_error &error) {
        throw Failure(fmt::format("--work is '{}', which is not a regular expression: {}",
                                  printable(pattern), error.what()),
                      Status::usage);
    }
}

LoadResult read_load_output(const std::string &output, const std::string &load_command,
                            const std::string &work_pattern) {
    const Lines lines = lines_of(output);
    LoadResult result;
    result.errors = errors_in(lines);
    if (!work_pattern.empty()) {
        add_work(result, matches(lines, work_pattern), "unit");
        return result;
    }
    for (const WorkLine &line : work_lines)
        add_work(result, matches(lines, line.pattern), line.unit);
    if (result.unit.empty())
        add_redis_tests(result, lines, load_command);
    return result;
}

} // namespace ferry
