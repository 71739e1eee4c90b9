#include "run/launch.h"

#include "base/failure.h"
#include "base/strings.h"
#include "control/host.h"
#include "control/program.h"
#include "run/preload.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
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

// The file that a shell would run. execvp does not tell, and Ferry must look at it first.
std::string find_program(const std::string &name) {
    if (name.find('/') != std::string::npos) {
        if (const int error = exec_error(name))
            throw cannot_run(name, error);
        return name;
    }
    const char *variable = std::getenv("PATH");
    std::istringstream folders(std::string(variable ? variable : "/bin:/usr/bin") + ":");
    bool exists = false;
    for (std::string folder; std::getline(folders, folder, ':');) {
        const auto path = std::filesystem::path(folder.empty() ? "." : folder) / name;
        std::error_code unreadable;
        if (!std::filesystem::is_regular_file(path, unreadable))
            continue;
        if (exec_error(path) == 0)
            return path;
        exists = true;
    }
    if (exists)
        throw cannot_run(name, EACCES);
    throw Failure(printable(name) + ": command not found", Status::not_found);
}

[[noreturn]] void exec(const std::string &program, Command words) {
    std::vector<char *> arguments;
    for (std::string &word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(program.c_str(), arguments.data()); // unlike execv, it runs a script without `#!`
    throw cannot_run(words.front(), errno);
}

// These programs come to no harm from the variable, and their children may gain.
bool tolerates_preload(reason obstacle) {
    return obstacle == REASON_none || obstacle == REASON_static_binary ||
           obstacle == REASON_go_binary || obstacle == REASON_privileged;
}

reason obstacle_to(const std::string &program) {
    // The filter comes first: it might kill this process for trying to rewrite code.
    if (!host_filter_allows_ferry())
        return REASON_inherited_filter;
    if (!host_allows_rewriting())
        return REASON_write_execute_denied;
    return program_obstacle(AT_FDCWD, program.c_str());
}

} // namespace

reason command_obstacle(const Command &command) {
    return obstacle_to(find_program(command.front()));
}

std::string native_notice(const std::string &name, reason obstacle) {
    return printable(name) + " runs natively because " + reason_explanation(obstacle);
}

void exec_natively(const Command &command) {
    remove_preload();
    exec(find_program(command.front()), command);
}

void exec_with_ferry(const Command &command) {
    const std::string program = find_program(command.front());
    const reason obstacle = obstacle_to(program);
    if (tolerates_preload(obstacle))
        add_preload();
    else
        remove_preload();
    if (obstacle != REASON_none)
        complain(native_notice(command.front(), obstacle));
    exec(program, command);
}

} // namespace ferry
