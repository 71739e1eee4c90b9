// Tells a signal to the process group from one to this process alone, which look the same.
#pragma once

#include "base/descriptor.h"

#include <sys/types.h>

namespace ferry {

// A second process in the group, which nobody has a reason to signal by itself.
class Witness {
  public:
    // Signals must be blocked. Only a wait with __WALL sees the new process.
    Witness();
    Witness(const Witness &) = delete;
    Witness &operator=(const Witness &) = delete;
    ~Witness();

    // Must be asked about each signal that this process takes.
    [[nodiscard]] bool went_to_group(int signal) const;

  private:
    [[nodiscard]] bool take(int signal) const;

    Descriptor line{-1};
    pid_t pid = -1;
};

} // namespace ferry
