#include "record/shared_memory.h"

#include "base/failure.h"
#include "base/strings.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <random>

namespace ferry {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "ferry-recording-";
constexpr mode_t mode_in_use = 0711; // a new folder gets it once it is locked

Descriptor open_folder(const fs::path &path) {
    return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// What a profiler that was killed has left.
void remove_abandoned(const fs::path &parent) {
    std::error_code ignored;
    for (const auto &entry : fs::directory_iterator(parent, ignored)) {
        if (!entry.path().filename().native().starts_with(prefix))
            continue;
        const Descriptor folder = open_folder(entry);
        struct stat status{};
        if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
            (status.st_mode & 0777) == mode_in_use && flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
            fs::remove_all(entry, ignored);
    }
}

// Memory is better than a disk, whose write-back would stall the program.
fs::path make_folder() {
    const fs::path parent =
        access("/dev/shm", W_OK) == 0 ? "/dev/shm" : fs::absolute(fs::temp_directory_path());
    remove_abandoned(parent);
    std::string folder = parent / fmt::format("{}XXXXXX", prefix);
    if (!mkdtemp(folder.data()))
        throw system_failure("cannot make a folder in " + printable(parent.native()));
    return folder;
}

std::string secret_name() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

} // namespace

SharedMemory::SharedMemory(size_t bytes, size_t ready_bytes)
    : file(make_folder() / secret_name()), folder(open_folder(file.parent_path())),
      memory(open(file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)), size(bytes),
      ready(ready_bytes) {
    if (memory.valid() && flock(folder.get(), LOCK_EX) == 0 && fchmod(memory.get(), 0666) == 0 &&
        fchmod(folder.get(), mode_in_use) == 0 &&
        ftruncate(memory.get(), static_cast<off_t>(size)) == 0 &&
        fallocate(memory.get(), 0, 0, static_cast<off_t>(ready)) == 0)
        mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
    if (mapping && mapping != MAP_FAILED)
        return;
    const int error = errno;
    remove_file();
    errno = error;
    throw system_failure("cannot get memory for the profile in " +
                         printable(file.parent_path().parent_path().native()));
}

SharedMemory::~SharedMemory() {
    munmap(mapping, size);
    remove_file();
}

size_t SharedMemory::backed_bytes() const {
    const off_t hole = lseek(memory.get(), static_cast<off_t>(ready), SEEK_HOLE);
    return hole < 0 ? size : std::min<size_t>(hole, size);
}

void SharedMemory::remove_file() const {
    unlink(file.c_str());
    rmdir(file.parent_path().c_str());
}

} // namespace ferry
