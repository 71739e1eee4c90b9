// The names of the calls in a log.
#pragma once

#include "strace/scan.h"

#include <deque>
#include <string>
#include <unordered_map>

namespace ferry::strace {

inline constexpr size_t longest_call_name = 32;

struct CallName {
    std::string text;
    long number = -1; // if it is newer than Ferry, or of another architecture
    uint16_t index = 0;

    [[nodiscard]] bool spawns() const;
    [[nodiscard]] bool executes() const;
    [[nodiscard]] bool exits() const;
};

class CallNames {
  public:
    // Null for an unknown name, unless `trusted` says that it is a call's and there is room.
    const CallName *find(Text text, bool trusted);

  private:
    std::deque<CallName> names;
    std::unordered_map<Text, const CallName *> by_text;
};

} // namespace ferry::strace
