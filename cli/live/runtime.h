// Ferry's runtime inside another process, reached as a debugger would reach it.
#pragma once

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/processes.h"
#include "control/control.h"
#include "control/counters.h"

#include <memory>
#include <optional>

namespace ferry {

// The process is there, but this user or this version of the command cannot look into it.
struct Unreachable : Failure {
    using Failure::Failure;
};

class Runtime {
  public:
    // Nothing if the process has no runtime or has ended. Throws Unreachable.
    static std::optional<Runtime> find(pid_t pid);

    // As it was when found. The process can write anything here.
    [[nodiscard]] const control &block() const {
        return copy;
    }
    // Throws Unreachable for another version, whose counters this one would misread.
    [[nodiscard]] std::optional<uint64_t> family_id() const;
    [[nodiscard]] std::unique_ptr<family> read_family() const;

    void set_off(bool off) const;

  private:
    Runtime(pid_t process, Descriptor process_memory, const control &found)
        : pid(process), memory(std::move(process_memory)), copy(found) {}

    pid_t pid;
    // Tied to one address space, so an exec or a reused pid cannot redirect a write.
    Descriptor memory;
    control copy;
};

} // namespace ferry
