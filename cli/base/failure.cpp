#include "base/failure.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace ferry {

Failure system_failure(const std::string &what, Status status) {
    const std::string cause = std::generic_category().message(errno);
    return Failure(what + ": " + cause, status);
}

void complain(const std::string &message) {
    std::fflush(stdout); // keeps the order when both go to one place
    std::fprintf(stderr, "ferry: %s\n", message.c_str());
}

int report(const std::exception &error) {
    complain(error.what());
    const auto *failure = dynamic_cast<const Failure *>(&error);
    return static_cast<int>(failure ? failure->status : Status::failed);
}

} // namespace ferry
