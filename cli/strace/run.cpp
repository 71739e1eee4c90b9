#include "strace/run.h"

#include "rules/wrappers.h"
#include "strace/kinds.h"

#include <sys/syscall.h>

#include <climits>
#include <utility>

namespace ferry::strace {
namespace {

constexpr size_t most_spawning = 256;
constexpr size_t longest_error = 32;

} // namespace

Task &Run::task(int tid) {
    if (Task *known = tasks.find(tid))
        return *known;
    Task *parent = spawning.empty() ? nullptr : tasks.find(spawning.front());
    if (!spawning.empty())
        spawning.erase(spawning.begin());
    if (!parent)
        return tasks.add_stranger(tid);
    parent->early_child = tid;
    return tasks.add_child(*parent, tid, clone_flags(parent->begun_arguments));
}

void Run::begin_call(Task &task, const CallName &name, Text arguments) {
    task.begun = &name;
    task.begun_arguments = arguments;
    if (name.spawns() && spawning.size() < most_spawning)
        spawning.push_back(task.tid);
}

int Run::end_call(Task &task, const CallName &name, Text arguments, const Result &result) {
    if (std::exchange(task.begun, nullptr))
        arguments = task.begun_arguments.append(arguments);
    const Arguments split = split_arguments(arguments);
    Call &call = record(task, name, split, result);
    if (name.executes() && result.value == 0) {
        follow_exec(task, name, split);
        call.replaced_program = true;
    }
    task.exiting = name.exits();
    return name.spawns() ? follow_spawn(task, arguments, result) : 0;
}

void Run::abandon_call(Task &task) {
    if (task.begun)
        end_call(task, *task.begun, {}, {});
}

void Run::lose_call(Task &task) {
    if (std::exchange(task.begun, nullptr))
        graphs.profile().lost_calls++;
    std::erase(spawning, task.tid);
}

Call &Run::record(Task &task, const CallName &name, const Arguments &arguments,
                  const Result &result) {
    tasks.commit(task);
    task.site_is_final = false;
    Call &call = task.last.emplace(Call());
    call.name = &name;
    call.error = result.error.substr(0, longest_error);
    call.ns = result.ns.value_or(0);
    timed |= result.ns.has_value();
    const int last_descriptor = std::exchange(task.last_descriptor, -1);
    if (name.number < 0)
        return call;

    TracedProcess &process = *task.process;
    const observation seen = observe(name.number, arguments, result);
    const int argument = subject_argument(name.number, names_path(arguments));
    seen_file *subject = nullptr;
    if (argument >= 0 && arguments.at(argument).empty()) {
        call.kind = FILE_KIND_unknown;
    } else if (argument >= 0 && static_cast<int>(seen.arg[argument]) >= 0) {
        task.last_descriptor = static_cast<int>(seen.arg[argument]);
        call.same_descriptor = task.last_descriptor == last_descriptor;
        subject = process.find(&process, task.last_descriptor);
        if (subject)
            learn_subject_kind(*subject, argument, name.number, arguments);
        call.kind = subject ? static_cast<file_kind>(subject->kind) : FILE_KIND_unknown;
    }
    call.outcome = forecast_call(&process, &task.rules, subject, &seen);
    learn_new_kinds(process, seen, arguments, result);
    call.bytes = seen.result > 0 && moves_bytes(name.number) ? seen.result : 0;
    call.waited = call.ns >= shortest_wait_ns && may_sleep(name.number, call.kind);
    return call;
}

int Run::follow_spawn(Task &parent, Text arguments, const Result &result) {
    std::erase(spawning, parent.tid);
    const long child = result.value.value_or(0);
    const int early_child = std::exchange(parent.early_child, 0);
    if (child <= 0 || child > INT_MAX || child == parent.tid || child == early_child)
        return 0;
    // With -qq, nothing says that an earlier task of this number has ended.
    Task *known = tasks.find(static_cast<int>(child));
    if (known && known->exiting)
        end_task(*known);
    return tasks.add_child(parent, static_cast<int>(child), clone_flags(arguments)).tid;
}

void Run::follow_exec(Task &task, const CallName &name, const Arguments &arguments) {
    const bool at = name.number == SYS_execveat;
    if (graphs.profile().threads.empty())
        graphs.profile().command = strings_in(arguments[at + 1]);
    tasks.execute(task, graphs.program(string_in(arguments[at])));
}

void Run::add_frame(Task &task, const StackFrame &frame) {
    if (!task.last || task.site_is_final)
        return;
    task.site_is_final = !module_is_wrapper(std::string(frame.module).c_str());
    // The innermost frame stands in until the program's own comes, which it may not.
    if (task.site_is_final || !task.last->site)
        task.last->site = graphs.site(frame);
}

void Run::rename(Task &task, int tid) {
    std::ranges::replace(spawning, int{task.tid}, tid);
    tasks.rename(task, tid);
}

void Run::supersede(Task &leader, int tid) {
    Task *thread = tasks.find(tid);
    if (!thread || thread == &leader)
        return;
    abandon_call(leader);
    leader.begun = std::exchange(thread->begun, nullptr);
    leader.begun_arguments = thread->begun_arguments;
    leader.exiting = false;
    end_task(*thread);
}

void Run::end_task(Task &task) {
    abandon_call(task);
    tasks.remove(task);
}

void Run::make_room() {
    while (Task *idlest = tasks.surplus())
        end_task(*idlest);
}

Profile Run::finish() {
    while (Task *task = tasks.most_recent())
        end_task(*task);
    graphs.profile().source = Source::strace;
    graphs.profile().timed = timed;
    return std::move(graphs.profile());
}

} // namespace ferry::strace
