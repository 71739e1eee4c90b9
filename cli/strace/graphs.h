// Adds calls to the profile, which stays within a fixed size whatever the log holds.
#pragma once

#include "profile/builder.h"
#include "rules/forecast.h"
#include "strace/line.h"
#include "strace/names.h"

#include <set>

namespace ferry::strace {

struct Call {
    const CallName *name = nullptr;
    std::optional<size_t> site;
    file_kind kind = FILE_KIND_none;
    verdict outcome{};
    std::string error;
    uint64_t ns = 0;
    uint64_t bytes = 0;
    bool waited = false;
    bool same_descriptor = false;
    bool replaced_program = false;
};

// Where a thread is in its graph.
struct Position {
    size_t graph = 0;
    std::optional<size_t> node;
};

class Graphs {
  public:
    Profile &profile() {
        return builder.profile;
    }

    // A copy that lives as long as this does. Empty if there are too many.
    Text program(const std::string &path);

    std::optional<size_t> site(const StackFrame &frame);
    Position begin_thread(Text program, int pid, int tid);
    void add(Position &position, const Call &call);

  private:
    std::optional<size_t> node(const Call &call);

    Builder builder;
    std::set<std::string> programs;
    std::map<std::pair<uint64_t, size_t>, size_t> sites; // by address and the module's hash
    std::unordered_map<uint64_t, size_t> nodes;
    size_t entries = 0; // edges, and errors on them
};

} // namespace ferry::strace
