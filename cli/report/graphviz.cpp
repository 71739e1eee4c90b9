#include "report/graphviz.h"

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/programs.h"
#include "base/strings.h"
#include "report/output.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace ferry {
namespace {

// Unlike a pipe it never fills, so neither side waits for the other.
Descriptor memory_file() {
    Descriptor file(memfd_create("graph", MFD_CLOEXEC));
    if (!file.valid())
        throw system_failure("cannot make a temporary file");
    return file;
}

// False if the program fails.
bool run_filter(std::string program, std::string option, int input, int output) {
    std::signal(SIGCHLD, SIG_DFL); // if the caller ignores it, there is no status to wait for
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    const std::array<char *, 3> words{program.data(), option.data(), nullptr};
    pid_t child = 0;
    const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    int status = 0;
    if (error != 0 || waitpid(child, &status, 0) < 0)
        throw system_failure("cannot run " + printable(program));
    return status == 0;
}

std::string contents(const Descriptor &file) {
    std::string text(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0), '\0');
    if (pread(file.get(), text.data(), text.size(), 0) != std::ssize(text))
        throw system_failure("cannot read a temporary file");
    return text;
}

} // namespace

std::string draw_svg(const std::string &dot_text) {
    const auto program = search_path("dot");
    if (!program)
        throw Failure("--html needs Graphviz, but `dot` is not on PATH; install the package "
                      "graphviz");
    const Descriptor input = memory_file();
    const Descriptor output = memory_file();
    if (!write_all(input.get(), dot_text) || lseek(input.get(), 0, SEEK_SET) != 0)
        throw system_failure("cannot write a temporary file");
    const bool succeeded = run_filter(*program, "-Tsvg", input.get(), output.get());
    const std::string document = contents(output);
    const size_t start = document.find("<svg");
    if (!succeeded || start == std::string::npos)
        throw Failure("Graphviz (" + printable(*program) + ") could not draw the graph");
    return document.substr(start);
}

} // namespace ferry
