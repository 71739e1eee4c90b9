#include "base/programs.h"

#include "base/failure.h"
#include "base/strings.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <sstream>

namespace ferry {
namespace {

Failure cannot_run(const std::string &name, int error) {
    errno = error;
    return system_failure("cannot run " + printable(name),
                          error == ENOENT ? Status::not_found : Status::not_executable);
}

// 0, or the errno that exec would give.
int exec_error(const std::string &path) {
    if (eaccess(path.c_str(), X_OK) != 0)
        return errno;
    return std::filesystem::is_regular_file(path) ? 0 : EACCES;
}

} // namespace

std::filesystem::path own_prefix() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::optional<std::string> search_path(const std::string &name) {
    const char *variable = std::getenv("PATH");
    std::istringstream folders(std::string(variable ? variable : "/bin:/usr/bin") + ":");
    std::optional<std::string> found;
    for (std::string folder; std::getline(folders, folder, ':');) {
        const auto path = std::filesystem::path(folder.empty() ? "." : folder) / name;
        std::error_code unreadable;
        if (!std::filesystem::is_regular_file(path, unreadable))
            continue;
        found = path;
        if (exec_error(path) == 0)
            break;
    }
    return found;
}

std::string find_program(const std::string &name) {
    const auto path = name.find('/') == std::string::npos ? search_path(name) : name;
    if (!path)
        throw Failure(printable(name) + ": command not found", Status::not_found);
    if (const int error = exec_error(*path))
        throw cannot_run(name, error);
    return *path;
}

void exec(const std::string &program, Command words) {
    std::vector<char *> arguments;
    for (std::string &word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(program.c_str(), arguments.data()); // unlike execv, it runs a script without `#!`
    throw cannot_run(words.front(), errno);
}

} // namespace ferry
