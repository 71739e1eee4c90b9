// Where a profile is written.
#pragma once

#include "profile/profile.h"

namespace ferry {

class Destination {
  public:
    // Throws if it is plain already that a profile cannot be written there.
    explicit Destination(std::string name);

    // A device, a pipe or a stream can take only the finished profile.
    [[nodiscard]] bool takes_drafts() const {
        return is_replaceable;
    }

    void write(const Profile &profile) const;

  private:
    std::string path;
    std::optional<int> stream; // standard output or error, if the path leads there
    bool is_replaceable = false;
};

} // namespace ferry
