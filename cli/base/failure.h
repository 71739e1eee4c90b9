// How the command gives up: one line on stderr and an exit status.
#pragma once

#include <exception>
#include <stdexcept>
#include <string>

namespace ferry {

enum class Status { failed = 1, usage = 2, not_executable = 126, not_found = 127 };

struct Failure : std::runtime_error {
    explicit Failure(const std::string &message, Status exit_status = Status::failed)
        : std::runtime_error(message), status(exit_status) {}
    Status status;
};

// "`what`: " and the description of errno.
Failure system_failure(const std::string &what, Status status = Status::failed);

void complain(const std::string &message);

// Prints the error and returns the exit status that goes with it.
int report(const std::exception &error);

} // namespace ferry
