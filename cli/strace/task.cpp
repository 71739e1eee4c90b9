#include "strace/task.h"

namespace ferry::strace {
namespace {

constexpr size_t most_descriptors = 1 << 17;

seen_file *find_descriptor(forecast *process, int number) {
    Descriptors &table = *static_cast<TracedProcess *>(process)->descriptors;
    if (number < 0 || (table.size() >= most_descriptors && !table.contains(number)))
        return nullptr;
    return &table[number];
}

} // namespace

TracedProcess::TracedProcess(int id, Text path, std::shared_ptr<Descriptors> table)
    : forecast(), pid(id), program(path), descriptors(std::move(table)) {
    find = find_descriptor;
}

} // namespace ferry::strace
