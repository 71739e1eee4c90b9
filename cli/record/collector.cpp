#include "record/collector.h"

#include "control/host.h"
#include "control/reasons.h"
#include "profile/call_names.h"

#include <sys/stat.h>
#include <x86intrin.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>

namespace ferry {
namespace {

using namespace std::chrono_literals;

constexpr auto between_censuses = 1s;
constexpr size_t growth_for_early_census = 64;

template <typename Number> Number load(Number &place) {
    return std::atomic_ref(place).load();
}

bool is_node(uint64_t key) {
    const auto part = node_key{key}.part;
    return part.present && part.kind < FILE_KIND_COUNT && part.detail < DETAIL_COUNT;
}

// Stray bytes would add two nodes to the profile for each tally that they cover.
bool is_plausible(const tally &counted) {
    return is_node(counted.to) && (!counted.from || is_node(counted.from)) &&
           counted.outcome <= UINT32_MAX;
}

Weight weight_of(const tally &counted, double ns_per_cycle) {
    const auto only_if = [&counted](uint64_t flag, uint64_t amount) {
        return counted.outcome & flag ? amount : 0;
    };
    const auto ns =
        static_cast<uint64_t>(std::min(static_cast<double>(counted.cycles) * ns_per_cycle, 1e19));
    Weight weight{.calls = counted.calls,
                  .ns = ns,
                  .waits = only_if(OUTCOME_WAITED, counted.calls),
                  .wait_ns = only_if(OUTCOME_WAITED, ns),
                  .bytes = counted.bytes,
                  .saved = counted.saved,
                  .saved_with_threads = counted.saved_with_threads,
                  .borrows = only_if(OUTCOME_BORROWS, counted.calls),
                  .same_descriptor = only_if(OUTCOME_SAME_DESCRIPTOR, counted.calls),
                  .errors = {}};
    if (const auto error = static_cast<int>(counted.outcome & OUTCOME_ERROR))
        weight.errors[error_name(error)] = counted.calls;
    return weight;
}

} // namespace

Collector::Collector()
    : start_cycles(__rdtsc()),
      memory(sizeof(recording),
             offsetof(recording, blocks) + RECORDING_READY_BLOCKS * sizeof(tally_block)),
      shared(static_cast<recording *>(memory.address())) {
    std::this_thread::sleep_until(start + 1ms);
    const double period = ns_per_cycle();
    shared->ns_per_cycle = static_cast<uint64_t>(period * 0x1p32);
    shared->shortest_wait = static_cast<uint64_t>(shortest_wait_ns / period);
    shared->has_no_ring = host_number("/proc/sys/kernel/io_uring_disabled", 0) != 0;
    shared->magic = RECORDING_MAGIC;
}

double Collector::ns_per_cycle() const {
    const std::chrono::duration<double, std::nano> time = Clock::now() - start;
    return time.count() / static_cast<double>(__rdtsc() - start_cycles);
}

std::string Collector::module_path(size_t module) const {
    const size_t offset = module < RECORDING_MODULES ? load(shared->modules[module].path) : 0;
    if (offset == 0 || offset >= RECORDING_PATH_BYTES)
        return {};
    const char *path = shared->paths + offset;
    return {path, strnlen(path, std::min<size_t>(RECORDING_PATH_BYTES - offset, PATH_MAX))};
}

Collector::BlocksByThread Collector::owned_blocks() const {
    BlocksByThread threads;
    const size_t blocks =
        (memory.backed_bytes() - offsetof(recording, blocks)) / sizeof(tally_block);
    for (size_t block = 0; block < blocks; block++)
        if (const uint64_t owner = load(shared->owners[block]))
            threads[owner / OWNER_STATES].push_back(block);
    return threads;
}

size_t Collector::node_of(Builder &builder, uint64_t key) const {
    const auto part = node_key{key}.part;
    const std::string module = module_path(part.module);
    return builder.node({
        .call = call_name(part.number),
        .site =
            module.empty() ? std::nullopt : std::optional(builder.site({module, part.address, {}})),
        .kind = static_cast<file_kind>(part.kind),
        .detail = static_cast<enum detail>(part.detail),
    });
}

void Collector::add_thread(Builder &builder, const std::vector<size_t> &blocks) const {
    const tally_block &first = shared->blocks[blocks.front()];
    const size_t thread = builder.begin_thread(module_path(first.program), first.pid, first.tid);
    const double period = ns_per_cycle();
    for (const size_t block : blocks) {
        for (tally &live : shared->blocks[block].tallies) {
            if (!load(live.calls))
                continue;
            const tally counted = live;
            if (!is_plausible(counted))
                continue;
            const Edge edge{counted.from ? std::optional(node_of(builder, counted.from))
                                         : std::nullopt,
                            node_of(builder, counted.to)};
            builder.profile.threads[thread].edges[edge] += weight_of(counted, period);
        }
    }
}

bool Collector::take_if_ended(uint64_t thread, const std::vector<size_t> &blocks) {
    for (const size_t block : blocks) {
        const std::atomic_ref owner(shared->owners[block]);
        uint64_t found = owner;
        const uint64_t state = found - thread * OWNER_STATES;
        if (state != OWNER_ENDED && state != OWNER_ENDS_SOON)
            continue;
        const auto since = ending_since.try_emplace(thread, Clock::now()).first->second;
        // A failed exec takes its state back.
        return (state == OWNER_ENDED || Clock::now() - since > 1s) &&
               owner.compare_exchange_strong(found, found - state + OWNER_GATHERED);
    }
    ending_since.erase(thread);
    return false;
}

// A signal, or another thread's exec, gives a thread no time to say that it ends.
bool Collector::has_vanished(Census &census, const std::vector<size_t> &blocks) const {
    // Some may bear the ids of a vfork's child, or none yet.
    return std::ranges::all_of(blocks, [&](size_t block) {
        return census.is_gone(load(shared->blocks[block].pid), load(shared->blocks[block].tid));
    });
}

std::set<uint64_t> Collector::take_ended() {
    const BlocksByThread threads = owned_blocks();
    std::set<uint64_t> taken;
    for (const auto &[thread, blocks] : threads)
        if (take_if_ended(thread, blocks))
            taken.insert(thread);
    const size_t left = threads.size() - taken.size();
    fewest_threads = std::min(fewest_threads, left);
    if (Clock::now() - last_census < between_censuses &&
        left < fewest_threads + growth_for_early_census)
        return taken;
    Census census;
    for (const auto &[thread, blocks] : threads)
        if (!taken.contains(thread) && has_vanished(census, blocks))
            taken.insert(thread);
    last_census = Clock::now();
    fewest_threads = threads.size() - taken.size();
    return taken;
}

size_t Collector::gather() {
    const std::set<uint64_t> taken = take_ended();
    if (taken.empty())
        return 0;
    // A thread may have added blocks behind the first search.
    for (const auto &[thread, blocks] : owned_blocks()) {
        if (!taken.contains(thread))
            continue;
        add_thread(ended, blocks);
        ending_since.erase(thread);
        for (const size_t block : blocks) {
            shared->blocks[block] = {};
            std::atomic_ref(shared->owners[block]) = 0;
        }
    }
    return taken.size();
}

void Collector::add_losses(Builder &builder) const {
    if (load(shared->magic) != RECORDING_MAGIC) {
        builder.add_gap({"a process", "it overwrote the profiler's memory"});
        return;
    }
    for (size_t module = 0; module < RECORDING_MODULES; module++) {
        const uint32_t reasons = load(shared->modules[module].reasons);
        for (int i = 1; reasons && i < REASON_COUNT; i++)
            if (reasons >> i & 1)
                builder.add_gap({module_path(module), reason_explanation(static_cast<reason>(i))});
    }
    builder.profile.lost_calls = load(shared->lost_calls);
}

Profile Collector::snapshot() const {
    Builder all = ended;
    for (const auto &[thread, blocks] : owned_blocks())
        add_thread(all, blocks);
    add_losses(all);
    all.profile.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    return std::move(all.profile);
}

std::set<std::string> Collector::changed_modules() const {
    std::set<std::string> changed;
    for (size_t module = 1; module < RECORDING_MODULES; module++) {
        const std::string path = module_path(module);
        const uint64_t stamp = shared->modules[module].stamp;
        struct stat status{};
        if (!path.empty() && (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
                              (stamp && stamp != file_stamp(status.st_size, status.st_mtim.tv_sec,
                                                            status.st_mtim.tv_nsec))))
            changed.insert(path);
    }
    return changed;
}

} // namespace ferry
