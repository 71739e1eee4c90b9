// What is known of a traced thread and its process.
#pragma once

#include "strace/graphs.h"

#include <memory>
#include <memory_resource>

namespace ferry::strace {

using Descriptors = std::pmr::unordered_map<int, seen_file>;

struct TracedProcess : forecast {
    TracedProcess(int id, Text path, std::shared_ptr<Descriptors> table);

    int pid;
    Text program;
    std::shared_ptr<Descriptors> descriptors;
};

struct Task {
    Task(int id, std::pmr::memory_resource *memory) : tid(id), begun_arguments(memory) {}

    int tid; // 0 until the log names it
    std::shared_ptr<TracedProcess> process;
    forecast_thread rules{};
    std::optional<Position> position; // from its first call in this program on
    int last_descriptor = -1;
    bool exiting = false;

    // A call whose result is still to come.
    const CallName *begun = nullptr;
    std::pmr::string begun_arguments;
    int early_child = 0; // that has been taken for the result

    // The last call, until it is clear that no more of its stack follows.
    std::optional<Call> last;
    bool site_is_final = false;
};

} // namespace ferry::strace
