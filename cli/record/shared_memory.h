// Memory that a process can reach after any exec, also as another user.
#pragma once

#include "base/descriptor.h"

#include <filesystem>

namespace ferry {

class SharedMemory {
  public:
    // Only the first `ready_bytes` bytes are certain to have memory behind them.
    SharedMemory(size_t bytes, size_t ready_bytes);
    SharedMemory(const SharedMemory &) = delete;
    SharedMemory &operator=(const SharedMemory &) = delete;
    ~SharedMemory();

    // Anyone can open it, but nobody else can list its folder.
    [[nodiscard]] const std::filesystem::path &path() const {
        return file;
    }
    [[nodiscard]] void *address() const {
        return mapping;
    }

    // How far there is memory by now. To touch more may be a SIGBUS, if the file system is full.
    [[nodiscard]] size_t backed_bytes() const;

  private:
    void remove_file() const;

    std::filesystem::path file;
    Descriptor folder; // locked while this lives
    Descriptor memory;
    size_t size;
    size_t ready;
    void *mapping = nullptr;
};

} // namespace ferry
