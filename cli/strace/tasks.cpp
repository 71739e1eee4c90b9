#include "strace/tasks.h"

#include <sched.h>

#include <ranges>

namespace ferry::strace {
namespace {

constexpr size_t most_memory = size_t{64} << 20;

} // namespace

void *Tasks::Meter::do_allocate(size_t size, size_t alignment) {
    used += size;
    return std::pmr::new_delete_resource()->allocate(size, alignment);
}

void Tasks::Meter::do_deallocate(void *block, size_t size, size_t alignment) {
    used -= size;
    std::pmr::new_delete_resource()->deallocate(block, size, alignment);
}

bool Tasks::Meter::do_is_equal(const memory_resource &other) const noexcept {
    return this == &other;
}

Task *Tasks::find(int tid) {
    if (Task *task = most_recent(); task && task->tid == tid)
        return task;
    const auto found = by_tid.find(tid);
    if (found == by_tid.end())
        return nullptr;
    by_activity.splice(by_activity.end(), by_activity, found->second);
    return most_recent();
}

Task *Tasks::most_recent() {
    return by_activity.empty() ? nullptr : &by_activity.back();
}

Task &Tasks::place(int tid, std::shared_ptr<TracedProcess> process) {
    Task *task = find(tid);
    if (!task) {
        task = &by_activity.emplace_back(tid, &meter);
        by_tid[tid] = std::prev(by_activity.end());
    }
    task->process = std::move(process);
    task->rules = {}; // they point into the old descriptors
    return *task;
}

Task &Tasks::add_stranger(int tid) {
    return place(tid, make<TracedProcess>(tid, Text(), make<Descriptors>()));
}

Task &Tasks::add_child(Task &parent, int tid, long flags) {
    TracedProcess &process = *parent.process;
    if (flags & CLONE_THREAD) {
        process.threaded = true;
        return place(tid, parent.process);
    }
    auto table =
        flags & CLONE_FILES ? process.descriptors : make<Descriptors>(*process.descriptors);
    return place(tid, make<TracedProcess>(tid, process.program, std::move(table)));
}

void Tasks::unshare(Task &task) {
    auto process = make<TracedProcess>(*task.process);
    process->descriptors = make<Descriptors>(*process->descriptors);
    place(task.tid, std::move(process));
}

void Tasks::execute(Task &task, Text program) {
    const TracedProcess &old = *task.process;
    place(task.tid, make<TracedProcess>(old.pid, program, make<Descriptors>(*old.descriptors)));
}

void Tasks::rename(Task &task, int tid) {
    const int old_name = task.tid;
    auto entry = by_tid.extract(old_name);
    entry.key() = task.tid = task.process->pid = tid;
    by_tid.insert(std::move(entry));
    // Its threads may have begun, and even ended, before the log gave it a name.
    for (Thread &thread : graphs.profile().threads | std::views::take(most_separate_threads)) {
        if (thread.pid == old_name)
            thread.pid = tid;
        if (thread.tid == old_name)
            thread.tid = tid;
    }
}

void Tasks::commit(Task &task) {
    if (!task.last)
        return;
    const Call &call = *task.last;
    const bool had_graph = task.position.has_value();
    if (!task.position)
        task.position = graphs.begin_thread(task.process->program, task.process->pid, task.tid);
    graphs.add(*task.position, call);
    if (had_graph && call.replaced_program)
        task.position.reset();
    task.last.reset();
}

void Tasks::remove(Task &task) {
    commit(task);
    by_activity.erase(by_tid.extract(task.tid).mapped());
}

Task *Tasks::surplus() {
    return meter.used > most_memory && by_activity.size() > 1 ? &by_activity.front() : nullptr;
}

} // namespace ferry::strace
