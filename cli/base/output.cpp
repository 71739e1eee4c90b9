#include "base/output.h"

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/strings.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace ferry {
namespace {

mode_t mode_for_new_file() {
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

bool write_in_place(const std::string &path, std::string_view text) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return file.valid() && write_all(file.get(), text);
}

bool write_and_rename(const std::filesystem::path &path, std::string_view text, mode_t mode) {
    std::string draft = path.parent_path() / ".ferry-XXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (!file.valid())
        return false;
    if (fchmod(file.get(), mode) == 0 && write_all(file.get(), text) &&
        rename(draft.c_str(), path.c_str()) == 0)
        return true;
    const int error = errno;
    unlink(draft.c_str());
    errno = error;
    return false;
}

bool replace(const std::string &path, std::string_view text) {
    struct stat old{};
    if (stat(path.c_str(), &old) != 0)
        return write_and_rename(path, text, mode_for_new_file());
    if (!S_ISREG(old.st_mode))
        return write_in_place(path, text);
    return write_and_rename(std::filesystem::canonical(path), text, old.st_mode & 0777);
}

} // namespace

bool write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = write(descriptor, text.data(), text.size());
        if (written < 0)
            return false;
        text.remove_prefix(written);
    }
    return true;
}

void replace_file(const std::string &path, std::string_view text) {
    if (!replace(path, text))
        throw system_failure("cannot write " + printable(path));
}

} // namespace ferry
