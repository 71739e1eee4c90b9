// Turns what the recorded processes write into a profile.
#pragma once

#include "control/recording.h"
#include "profile/builder.h"
#include "record/census.h"
#include "record/shared_memory.h"

#include <chrono>
#include <filesystem>
#include <set>

namespace ferry {

class Collector {
  public:
    Collector();

    [[nodiscard]] const std::filesystem::path &path() const {
        return memory.path();
    }

    // Takes in the threads that have ended, and frees their memory. Returns how many.
    size_t gather();

    // With the threads that still run.
    [[nodiscard]] Profile snapshot() const;

    [[nodiscard]] std::set<std::string> changed_modules() const;

  private:
    using Clock = std::chrono::steady_clock;
    using BlocksByThread = std::map<uint64_t, std::vector<size_t>>;

    [[nodiscard]] double ns_per_cycle() const;
    [[nodiscard]] std::string module_path(size_t module) const;
    [[nodiscard]] BlocksByThread owned_blocks() const;
    bool take_if_ended(uint64_t thread, const std::vector<size_t> &blocks);
    [[nodiscard]] bool has_vanished(Census &census, const std::vector<size_t> &blocks) const;
    std::set<uint64_t> take_ended();
    size_t node_of(Builder &builder, uint64_t key) const;
    void add_thread(Builder &builder, const std::vector<size_t> &blocks) const;
    void add_losses(Builder &builder) const;

    Clock::time_point start = Clock::now();
    uint64_t start_cycles;
    SharedMemory memory;
    recording *shared;
    Builder ended;
    std::map<uint64_t, Clock::time_point> ending_since;
    Clock::time_point last_census = start;
    size_t fewest_threads = 0; // since then
};

} // namespace ferry
