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
        if (exec_error(path) == 0)
            return path;
        std::error_code unreadable;
        exists = exists || std::filesystem::is_regular_file(path, unreadable);
    }
    if (exists)
        throw cannot_run(name, EACCES);
    throw Failure(printable(name) + ": command not found", Status::not_found);
}

[[noreturn]] void exec(const Command &command) {
    Command words = command;
    std::vector<char *> arguments;
    for (std::string &word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(find_program(command.front()).c_str(), arguments.data());
    throw cannot_run(command.front(), errno);
}

// These programs come to no harm from the variable, and their children may gain.
bool tolerates_preload(reason obstacle) {
    return obstacle == REASON_none || obstacle == REASON_static_binary ||
           obstacle == REASON_go_binary || obstacle == REASON_privileged;
}

} // namespace

reason host_obstacle() {
    // The filter comes first: it might kill this process for trying to rewrite code.
    if (!host_filter_allows_ferry())
        return REASON_inherited_filter;
    return host_allows_rewriting() ? REASON_none : REASON_write_execute_denied;
}

reason command_obstacle(const Command &command) {
    const std::string program = find_program(command.front());
    const reason host = host_obstacle();
    return host != REASON_none ? host : program_obstacle(AT_FDCWD, program.c_str());
}

std::string native_notice(const std::string &name, reason obstacle) {
    return printable(name) + " runs natively because " + reason_explanation(obstacle);
}

void exec_natively(const Command &command) {
    remove_preload();
    exec(command);
}

void exec_with_ferry(const Command &command) {
    const reason obstacle = command_obstacle(command);
    if (tolerates_preload(obstacle))
        add_preload();
    else
        remove_preload();
    if (obstacle != REASON_none)
        complain(native_notice(command.front(), obstacle));
    exec(command);
}

} // namespace ferry
