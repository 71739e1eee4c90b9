// Follows the events of a traced run, from one log or several, and makes a profile of them.
#pragma once

#include "strace/arguments.h"
#include "strace/tasks.h"

namespace ferry::strace {

class Run {
  public:
    // The task that the log names so. One that is new may be the child of an unfinished clone.
    Task &task(int tid);
    // Whether a new task could be such a child.
    [[nodiscard]] bool expects_child() const {
        return !spawning.empty();
    }

    void begin_call(Task &task, const CallName &name, Text arguments);
    // `arguments` are added to those of the call that has begun, if any.
    // Returns the task that the call has made, or 0.
    int end_call(Task &task, const CallName &name, Text arguments, const Result &result);
    // Counts a call that has begun and will show no result.
    void abandon_call(Task &task);
    // Forgets a call whose line was cut.
    void lose_call(Task &task);
    void add_frame(Task &task, const StackFrame &frame);

    void rename(Task &task, int tid);
    // The thread `tid` has called exec, and goes on as `leader`.
    void supersede(Task &leader, int tid);
    void end_task(Task &task);
    // Any task but the most recent may be gone afterwards.
    void make_room();

    Profile finish();

    CallNames names;
    Graphs graphs;
    Tasks tasks{graphs};

  private:
    Call &record(Task &task, const CallName &name, const Arguments &arguments,
                 const Result &result);
    int follow_spawn(Task &parent, Text arguments, const Result &result);
    void follow_exec(Task &task, const CallName &name, const Arguments &arguments);

    bool timed = false;
    std::vector<int> spawning; // the tasks in a clone whose child has not shown yet
};

} // namespace ferry::strace
