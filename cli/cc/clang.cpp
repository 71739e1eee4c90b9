#include "cc/clang.h"

#include "base/capture.h"
#include "base/failure.h"
#include "base/strings.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace ferry {
namespace {

constexpr const char *variable = "FERRY_CLANG";
constexpr int oldest_version = 19;
constexpr int newest_version = 40;

bool is_unusual(const std::string &word) {
    static const auto usual =
        split("-o -O -g -l -L -I -D -U -W -m -R -f -xc -std= -pthread -shared -static -pie "
              "-no-pie -rdynamic -pedantic -pipe --start-no-unused --end-no-unused --driver-mode=",
              " ");
    const auto starts_it = [&word](const std::string &start) { return word.starts_with(start); };
    return word == "-fsyntax-only" || word.ends_with("-header") || word.starts_with('@') ||
           (word.starts_with('-') && word != "-" && std::ranges::none_of(usual, starts_it));
}

bool wants_value(const std::string &word) {
    return word.starts_with('-') && word.size() == 2 && word != "-g" && word != "-O";
}

bool then_stops_early(const std::string &before, const std::string &word) {
    return !before.starts_with("-X") && (word == "-c" || word == "-E" || word == "-S" ||
                                         word == "-M" || word == "-MM" || word == "--version");
}

bool is_then_input(const std::string &before, const std::string &word) {
    constexpr std::array endings{".c", ".cc", ".cpp", ".o", ".a"};
    if (word == "-")
        return before == "-xc" || before == "-xc++";
    return !wants_value(before) && !word.starts_with('-') &&
           std::ranges::any_of(endings, [&word](const char *end) { return word.ends_with(end); }) &&
           access(word.c_str(), F_OK) == 0;
}

} // namespace

std::string find_clang(bool for_plugin) {
    if (const char *chosen = std::getenv(variable); chosen && *chosen)
        return find_program(chosen);
    const int oldest = for_plugin ? FERRY_LLVM_VERSION : oldest_version;
    for (int version = oldest; version <= (for_plugin ? oldest : newest_version); version++) {
        if (const auto path = search_path(fmt::format("clang-{}", version)))
            return *path;
    }
    throw Failure(fmt::format("there is no clang-{}{} on PATH; install one, or set {}", oldest,
                              for_plugin ? "" : " or newer", variable),
                  Status::not_found);
}

bool would_link(Command command) {
    // To ask takes as long as a small compilation, so the usual cases are told here.
    if (std::ranges::adjacent_find(command, then_stops_early) != command.end())
        return false;
    if (std::ranges::none_of(command, is_unusual) && !wants_value(command.back()) &&
        std::ranges::adjacent_find(command, is_then_input) != command.end())
        return true;
    command.insert(command.begin() + 1, "-ccc-print-phases");
    const std::string phases = capture(command).errors;
    return phases.find(": linker, {") != std::string::npos &&
           phases.find("error: ") == std::string::npos;
}

} // namespace ferry
