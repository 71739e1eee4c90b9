#include "live/runtime.h"

#include "base/strings.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace ferry {
namespace {

constexpr uint64_t largest_data_segment = 4 << 20;

bool read_at(const Descriptor &memory, uint64_t address, void *to, size_t size) {
    return pread(memory.get(), to, size, static_cast<off_t>(address)) == static_cast<ssize_t>(size);
}

bool is_runtime_data(const std::string &mapping) {
    return (mapping.ends_with("/" FERRY_PRELOAD_NAME) ||
            mapping.ends_with("/" FERRY_PRELOAD_NAME " (deleted)")) &&
           split(mapping, " ").at(1).starts_with("rw");
}

std::optional<control> search_mapping(const Descriptor &memory, const std::string &mapping) {
    const auto bounds = split(mapping, "- ");
    const uint64_t start = std::stoull(bounds.at(0), nullptr, 16);
    const uint64_t end = std::stoull(bounds.at(1), nullptr, 16);
    std::vector<char> bytes(std::min(end - start, largest_data_segment));
    if (!read_at(memory, start, bytes.data(), bytes.size()))
        return std::nullopt;
    for (size_t at = 0; at + sizeof(control) <= bytes.size(); at += alignof(control)) {
        control block{};
        std::memcpy(&block, &bytes[at], sizeof block);
        if (block.magic == CONTROL_MAGIC && block.address == start + at)
            return block;
    }
    return std::nullopt;
}

} // namespace

std::optional<Runtime> Runtime::find(pid_t pid) {
    // Any thread will do, but the first may have ended before the others.
    for (const pid_t thread : numbered_entries(proc_path(pid, "task"))) {
        Descriptor memory(open(proc_path(thread, "mem").c_str(), O_RDWR | O_CLOEXEC));
        const bool denied = !memory.valid() && (errno == EACCES || errno == EPERM);
        // The files of a thread that has ended belong to root, which is no refusal.
        if (denied && !read_file(proc_path(thread, "cmdline")).empty())
            throw Unreachable(fmt::format("no permission to inspect process {}: that takes the "
                                          "right to debug it, so try as root",
                                          pid));
        const auto mappings = split(read_file(proc_path(thread, "maps")), "\n");
        if (!memory.valid() || mappings.empty())
            continue;
        for (const std::string &mapping : mappings) {
            const auto block =
                is_runtime_data(mapping) ? search_mapping(memory, mapping) : std::nullopt;
            if (block)
                return Runtime(pid, std::move(memory), *block);
        }
        break;
    }
    return std::nullopt;
}

std::optional<uint64_t> Runtime::family_id() const {
    if (copy.version != CONTROL_VERSION)
        throw Unreachable(fmt::format("process {} runs another version of Ferry; until it is "
                                      "restarted, only `ferry off` and `on` can reach it",
                                      pid));
    uint64_t id = 0;
    if (!copy.family || !read_at(memory, copy.family + offsetof(family, id), &id, sizeof id))
        return std::nullopt;
    return id;
}

std::unique_ptr<family> Runtime::read_family() const {
    auto shared = std::make_unique<family>();
    if (!read_at(memory, copy.family, shared.get(), sizeof(family)))
        return nullptr;
    return shared;
}

void Runtime::set_off(bool off) const {
    const decltype(control::off) value = off ? 1 : 0;
    const auto address = static_cast<off_t>(copy.address + offsetof(control, off));
    // Writing nothing means that the process has ended or called exec since it was found.
    if (pwrite(memory.get(), &value, sizeof value, address) < 0)
        throw system_failure("cannot write to Ferry's control block");
}

} // namespace ferry
