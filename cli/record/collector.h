// Owns the memory that recorded processes write to, and turns what is in it into a profile.
#pragma once

#include "base/descriptor.h"
#include "control/recording.h"
#include "profile/builder.h"

#include <chrono>
#include <filesystem>
#include <set>

namespace ferry {

class Collector {
  public:
    Collector();
    Collector(const Collector &) = delete;
    Collector &operator=(const Collector &) = delete;
    ~Collector();

    // Any user can open it, but only by this name.
    [[nodiscard]] const std::filesystem::path &path() const {
        return file;
    }

    // Takes in the threads that have ended, and frees their memory.
    void gather();

    // With the threads that still run.
    [[nodiscard]] Profile snapshot() const;

    [[nodiscard]] std::set<std::string> changed_modules() const;

  private:
    using Clock = std::chrono::steady_clock;
    using BlocksByThread = std::map<uint64_t, std::vector<size_t>>;

    void create();
    void remove_file() const;
    [[nodiscard]] double ns_per_cycle() const;
    [[nodiscard]] std::string module_path(size_t module) const;
    [[nodiscard]] BlocksByThread owned_blocks() const;
    bool take_if_ended(uint64_t thread, const std::vector<size_t> &blocks);
    size_t node_of(Builder &builder, uint64_t key) const;
    void add_thread(Builder &builder, const std::vector<size_t> &blocks) const;

    Clock::time_point start = Clock::now();
    uint64_t start_cycles;
    std::filesystem::path file;
    recording *shared = nullptr;
    Builder ended;
    std::map<uint64_t, Clock::time_point> ending_since;
};

} // namespace ferry
