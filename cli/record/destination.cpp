#include "record/destination.h"

#include "base/failure.h"
#include "base/output.h"
#include "base/strings.h"
#include "profile/format.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace ferry {
namespace {

std::optional<int> stream_to(const struct stat &file) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        struct stat status{};
        if (fstat(stream, &status) == 0 && status.st_dev == file.st_dev &&
            status.st_ino == file.st_ino)
            return stream;
    }
    return std::nullopt;
}

} // namespace

Destination::Destination(std::string name) : path(std::move(name)) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        is_replaceable = true;
        return;
    }
    if (S_ISDIR(status.st_mode))
        throw Failure("cannot write " + printable(path) + ": it is a folder");
    stream = stream_to(status);
    is_replaceable = !stream && S_ISREG(status.st_mode);
    // After the first draft, /dev/fd/3 would lead to a deleted file.
    if (is_replaceable)
        path = std::filesystem::canonical(path);
    else if (!stream && access(path.c_str(), W_OK) != 0)
        throw system_failure("cannot write " + printable(path));
}

void Destination::write(const Profile &profile) const {
    if (!stream)
        replace_file(path, profile_text(profile));
    else if (!write_all(*stream, profile_text(profile)))
        throw system_failure("cannot write " + printable(path));
}

} // namespace ferry
