#include "job/job.h"

#include "base/failure.h"
#include "base/strings.h"
#include "job/interruption.h"
#include "run/launch.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <filesystem>
#include <span>

namespace ferry {
namespace {

// A file, because draining a pipe would take CPU from the run that is being measured.
Descriptor unnamed_file() {
    std::string path = std::filesystem::temp_directory_path() / "ferry-XXXXXX";
    Descriptor file(mkostemp(path.data(), O_APPEND | O_CLOEXEC));
    if (!file.valid())
        throw system_failure("cannot create " + printable(path));
    unlink(path.c_str());
    return file;
}

pid_t start_keeper(const JobSpec &spec, const Descriptor &output) {
    defer_interruptions();
    const pid_t parent = getpid();
    const pid_t keeper = fork();
    if (keeper < 0)
        throw system_failure("cannot start a process");
    if (keeper == 0)
        become_keeper(spec, parent, output.get());
    return keeper;
}

} // namespace

Job::Job(const JobSpec &spec)
    : output_file(unnamed_file()), keeper(start_keeper(spec, output_file)) {}

Job::~Job() {
    if (status)
        return;
    kill(keeper, SIGTERM);
    waitpid(keeper, nullptr, 0);
}

std::optional<int> Job::wait(std::chrono::duration<double> limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (!status) {
        int wait_status = 0;
        const auto left = deadline - std::chrono::steady_clock::now();
        if (waitpid(keeper, &wait_status, WNOHANG) == keeper)
            status = shell_status(wait_status);
        else if (left.count() > 0)
            doze(std::chrono::ceil<std::chrono::milliseconds>(left));
        else
            break;
    }
    return status;
}

Processes Job::processes() const {
    return status ? Processes() : tree_of(keeper);
}

std::string Job::output() const {
    return read_file("/proc/self/fd/" + std::to_string(output_file.get()));
}

std::string Job::last_words() const {
    constexpr size_t most_lines = 8;
    const auto lines = split(output(), "\r\n");
    std::string words = lines.empty() ? "" : ". Its last output:";
    for (const std::string &line : std::span(lines).last(std::min(lines.size(), most_lines)))
        words += "\n  | " + printable(line);
    return words;
}

JobSpec shell_job(const std::string &command) {
    return {.exec = [command] { exec_natively({"/bin/sh", "-c", command}); }};
}

} // namespace ferry
