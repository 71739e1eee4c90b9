#include "cc/clang.h"

#include "base/capture.h"
#include "base/failure.h"

#include <fmt/core.h>

#include <cstdlib>

namespace ferry {
namespace {

constexpr const char *variable = "FERRY_CLANG";
constexpr int oldest_version = 19;
constexpr int newest_version = 40;

} // namespace

std::string find_clang() {
    if (const char *chosen = std::getenv(variable); chosen && *chosen)
        return find_program(chosen);
    for (int version = oldest_version; version <= newest_version; version++) {
        if (const auto path = search_path(fmt::format("clang-{}", version)))
            return *path;
    }
    throw Failure(fmt::format("there is no clang-{} or newer on PATH; install one, or set {}",
                              oldest_version, variable),
                  Status::not_found);
}

bool would_link(Command command) {
    command.insert(command.begin() + 1, "-ccc-print-phases");
    const std::string phases = capture(command).errors;
    return phases.find(": linker, {") != std::string::npos &&
           phases.find("error: ") == std::string::npos;
}

} // namespace ferry
