#include "base/capture.h"

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/output.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

namespace ferry {
namespace {

// Unlike a pipe it never fills, so neither side waits for the other.
Descriptor memory_file(std::string_view text = {}) {
    Descriptor file(memfd_create("ferry", MFD_CLOEXEC));
    if (!file.valid() || !write_all(file.get(), text) || lseek(file.get(), 0, SEEK_SET) != 0)
        throw system_failure("cannot make a temporary file");
    return file;
}

std::string contents(const Descriptor &file) {
    std::string text(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0), '\0');
    if (pread(file.get(), text.data(), text.size(), 0) != std::ssize(text))
        throw system_failure("cannot read a temporary file");
    return text;
}

[[noreturn]] void become(const Command &command, const std::array<Descriptor, 3> &streams) {
    try {
        sigset_t none{};
        sigprocmask(SIG_SETMASK, &none, nullptr);
        for (int number = 0; number < std::ssize(streams); number++)
            dup2(streams.at(number).get(), number);
        exec(command.front(), command);
    } catch (const std::exception &error) {
        _exit(report(error));
    }
}

} // namespace

Captured capture(const Command &command, std::string_view input) {
    const std::array streams{memory_file(input), memory_file(), memory_file()};
    const auto on_child = std::signal(SIGCHLD, SIG_DFL); // if ignored, there would be no status
    const pid_t child = fork();
    if (child < 0)
        throw system_failure("cannot start a process");
    if (child == 0)
        become(command, streams);
    int status = -1;
    waitpid(child, &status, 0);
    std::signal(SIGCHLD, on_child);
    return {status == 0, contents(streams[STDOUT_FILENO]), contents(streams[STDERR_FILENO])};
}

} // namespace ferry
