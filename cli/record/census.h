// Which threads are certainly gone.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>

namespace ferry {

class Census {
  public:
    // The ids are as the thread saw them, in any pid namespace. It must have begun before this
    // object was made.
    bool is_gone(pid_t pid, pid_t tid);

  private:
    bool has_looked = false;
    std::optional<std::set<pid_t>> nested_pids; // none if /proc may hide processes
};

} // namespace ferry
