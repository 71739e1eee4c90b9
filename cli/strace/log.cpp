#include "strace/log.h"

#include <sched.h>

#include <utility>

namespace ferry::strace {
namespace {

// strace pads a line so that its "=" is here or further right.
constexpr size_t result_column = 40;
constexpr size_t longest_ending = 64;

int take_tid(Text &text) {
    return static_cast<int>(take_digits(text).value_or(0) & INT32_MAX);
}

bool is_notice(Text text) {
    return skip(text, "+++ ") && text.ends_with(" +++") &&
           (text.starts_with("exited ") || text.starts_with("killed ") ||
            text.starts_with("superseded "));
}

bool is_signal(Text text) {
    return (text.starts_with("--- SIG") || text.starts_with("--- stopped ")) &&
           text.ends_with(" ---");
}

// If so, the ")" that follows is not the call's, as in the output "f(3) = 6".
bool opens_parenthesis(Text text) {
    return !contains(text, "\"") && std::ranges::count(text, '(') > std::ranges::count(text, ')');
}

bool is_aligned(Text line) {
    const size_t place = line.rfind(" = ");
    return place != Text::npos && place + 1 >= result_column;
}

} // namespace

int Log::read_line(Text line) {
    if (line.starts_with(" > ")) {
        Task *task = stack_owner ? run.tasks.find(*stack_owner) : nullptr;
        if (task && !task->site_is_final)
            if (const auto frame = parse_frame(line))
                run.add_frame(*task, *frame);
        if (!broken_line)
            return 0;
    }
    if (!read_event(line))
        read_other(line);
    run.make_room();
    return std::exchange(new_child, 0);
}

void Log::finish() {
    close_last_event();
    // A thread's exec ends in the file of its leader.
    Task *owner = file_owner ? run.tasks.find(file_owner) : nullptr;
    if (owner && !(owner->begun && owner->begun->executes()))
        run.end_task(*owner);
}

bool Log::read_event(Text line) {
    Text text = line;
    const Leader leader = take_leader(text);
    if (is_notice(text)) {
        read_notice(leader, text.substr(4, text.size() - 8));
        return true;
    }
    if (is_signal(text)) {
        start_event(leader, false);
        return true;
    }
    return read_resumption(leader, text) || read_call(leader, text, line);
}

bool Log::read_call(const Leader &leader, Text text, Text line) {
    const Text word = take_call_name(text);
    if (word.empty())
        return false;
    const Remainder remainder = parse_remainder(text);
    // The program's own output can look like a call, but is seldom laid out like one.
    const bool is_laid_out = !leader.empty() || remainder.unfinished || is_aligned(line);
    const bool is_whole = remainder.result || remainder.unfinished;
    const CallName *name = run.names.find(word, is_laid_out && is_whole);
    if (!name || !(is_laid_out || expects_bare_call()))
        return false;
    Task &task = start_event(leader, true);
    run.abandon_call(task);
    continue_call(task, *name, remainder);
    return true;
}

// Whether a call could start here without a pid or time in front.
bool Log::expects_bare_call() {
    if (broken_line || has_times)
        return false;
    const Task *last = last_named ? run.tasks.find(last_named) : nullptr;
    if (last && !last->exiting && !ended)
        return false;
    const Task *lone = run.tasks.find(lone_tid);
    return !lone || !lone->begun;
}

bool Log::read_resumption(const Leader &leader, Text text) {
    const Text word = take_resumed_name(text);
    const CallName *name = word.empty() ? nullptr : run.names.find(word, true);
    if (!name)
        return false;
    Task &task = start_event(leader, false);
    Remainder remainder = parse_remainder(text);
    if (task.begun != name) { // the log began in the middle of the call
        run.abandon_call(task);
        remainder.arguments = {};
    }
    continue_call(task, *name, remainder);
    return true;
}

void Log::continue_call(Task &task, const CallName &name, const Remainder &remainder) {
    if (remainder.result) {
        new_child = run.end_call(task, name, remainder.arguments, *remainder.result);
        stack_owner = task.tid;
        return;
    }
    if (!task.begun)
        run.begin_call(task, name, remainder.arguments);
    if (!remainder.unfinished)
        broken_line = task.tid;
}

void Log::read_notice(const Leader &leader, Text text) {
    Task &task = start_event(leader, false);
    if (skip(text, "superseded by execve in pid ")) {
        run.supersede(task, take_tid(text));
        return;
    }
    ended = task.tid;
    if (task.exiting) // the stack of an exit comes after this line
        stack_owner = task.tid;
    if (task.tid != first_tid || !ending.empty())
        return;
    text = text.substr(0, std::min(text.find(" ("), longest_ending));
    if (skip(text, "exited with "))
        ending = "exited with status " + std::string(text);
    else if (text.starts_with("killed by "))
        ending = text;
}

// The program's output and strace's own messages can come before an event, or in its middle.
void Log::read_other(Text line) {
    const size_t prefix = line.rfind("[pid ");
    if (prefix != Text::npos && prefix > 0 && read_event(line.substr(prefix)))
        return;
    if (Task *task = broken_line ? run.tasks.find(*broken_line) : nullptr; task && task->begun) {
        const Remainder remainder = parse_remainder(line);
        if (remainder.unfinished || (remainder.result && !opens_parenthesis(remainder.arguments))) {
            broken_line.reset();
            continue_call(*task, *task->begun, remainder);
        }
    } else if (events == 0) {
        read_attachment(after(line, "Process "));
    } else if (line.starts_with("[pid")) {
        run.graphs.profile().lost_calls += contains(line, "("); // garbled
    } else {
        read_buried_call(line);
    }
}

// Finds the call in "Loading...read(3, ...) = 1".
void Log::read_buried_call(Text line) {
    if (!is_aligned(line))
        return;
    const size_t open = std::min(line.find('('), line.size());
    size_t start = open;
    while (start > 0 && open - start < longest_call_name && is_in_name(line[start - 1]))
        start--;
    for (; start < open; start++) {
        if (run.names.find(line.substr(start, open - start), false)) {
            read_event(line.substr(start));
            return;
        }
    }
}

void Log::read_attachment(Text text) {
    const int tid = take_tid(text);
    if (!skip(text, " attached"))
        return;
    // With several processes, nothing tells whose a thread is.
    attached_threads = !lone_tid && skip(text, " with ") ? take_tid(text) : 0;
    if (!lone_tid)
        lone_tid = tid;
}

Task &Log::start_event(const Leader &leader, bool is_call) {
    close_last_event();
    events++;
    span.add(leader);
    has_times = leader.time_ns || leader.delay_ns;
    last_named = leader.tid;
    Task &task = leader.tid ? named_task(leader.tid, is_call) : lone_task(is_call);
    if (!first_tid)
        first_tid = task.tid;
    if (task.process->program.empty() && !leader.program.empty()) {
        Text program = leader.program;
        task.process->program = run.graphs.program(take_escaped(program, '>'));
    }
    return task;
}

Task &Log::named_task(int tid, bool is_call) {
    if (Task *known = run.tasks.find(tid))
        return *known;
    // On stderr the first task gets its name when there is a second. While it is in a call, a
    // new call must be the other's.
    if (Task *unnamed = run.tasks.find(0); unnamed && !(unnamed->begun && is_call)) {
        run.rename(*unnamed, tid);
        lone_tid = tid;
        first_tid = first_tid == 0 ? tid : first_tid;
        return *unnamed;
    }
    if (attached_threads > 0 && !run.expects_child()) {
        attached_threads--;
        Task &leader = run.task(lone_tid);
        first_tid = lone_tid;
        return tid == lone_tid ? leader : run.tasks.add_child(leader, tid, CLONE_THREAD);
    }
    return run.task(tid);
}

// On stderr a line has no pid while there is one task, which need not be the first.
Task &Log::lone_task(bool is_call) {
    Task *task = run.tasks.find(lone_tid);
    if (!task && events > 1 && !file_owner)
        task = run.tasks.most_recent();
    while (task && task->exiting && is_call) { // -qq leaves out the line that says so
        run.end_task(*task);
        task = file_owner ? nullptr : run.tasks.most_recent();
    }
    if (!task)
        task = &run.tasks.add_stranger(lone_tid);
    lone_tid = task->tid;
    return *task;
}

void Log::close_last_event() {
    stack_owner.reset();
    if (Task *task = broken_line ? run.tasks.find(*broken_line) : nullptr)
        run.lose_call(*task);
    if (Task *task = ended ? run.tasks.find(*ended) : nullptr)
        run.end_task(*task);
    broken_line.reset();
    ended.reset();
}

} // namespace ferry::strace
