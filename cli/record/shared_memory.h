// Memory that a process can reach after any exec, also as another user.
#pragma once

#include "base/descriptor.h"

#include <filesystem>

namespace ferry {

class SharedMemory {
  public:
    // Only the first `ready` bytes are certain to have memory behind them.
    SharedMemory(size_t bytes, size_t ready);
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

  private:
    void remove_file() const;

    std::filesystem::path file;
    Descriptor folder; // locked while this lives
    size_t size;
    void *mapping = nullptr;
};

} // namespace ferry
