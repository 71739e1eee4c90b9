#include "cc/clang.h"

#include "base/descriptor.h"
#include "base/failure.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>

namespace ferry {
namespace {

constexpr const char *variable = "FERRY_CLANG";
constexpr int oldest_version = 19;
constexpr int newest_version = 40;

// Standard output and error together.
std::string output_of(const Command &command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw system_failure("cannot make a pipe");
    const Descriptor reader(ends[0]);
    Descriptor writer(ends[1]);
    const pid_t child = fork();
    if (child < 0)
        throw system_failure("cannot start a process");
    if (child == 0) {
        dup2(writer.get(), STDOUT_FILENO);
        dup2(writer.get(), STDERR_FILENO);
        exec(command.front(), command);
    }
    writer = Descriptor(-1);
    std::string output;
    std::array<char, 4096> piece{};
    for (ssize_t got = 0; (got = read(reader.get(), piece.data(), piece.size())) > 0;)
        output.append(piece.data(), got);
    waitpid(child, nullptr, 0);
    return output;
}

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
    const std::string phases = output_of(command);
    return phases.find(": linker, {") != std::string::npos &&
           phases.find("error: ") == std::string::npos;
}

} // namespace ferry
