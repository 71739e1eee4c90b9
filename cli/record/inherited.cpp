#include "record/inherited.h"

#include "base/descriptor.h"
#include "base/processes.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace ferry {
namespace {

bool leads_to(int descriptor, const std::string &path) {
    struct stat opened{};
    struct stat named{};
    return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

} // namespace

void release_inherited_descriptors(const std::string &output) {
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    for (const int descriptor : numbered_entries("/proc/self/fd")) {
        const bool is_inherited = fcntl(descriptor, F_GETFD) == 0; // our own close on exec
        if (!is_inherited || descriptor == STDERR_FILENO || leads_to(descriptor, output))
            continue;
        // The next file to be opened must not become a standard stream.
        if (descriptor > STDERR_FILENO || !nothing.valid() || dup2(nothing.get(), descriptor) < 0)
            close(descriptor);
    }
}

} // namespace ferry
