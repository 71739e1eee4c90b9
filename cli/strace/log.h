// Turns the lines of one file into events: whose each is, and which belong together.
#pragma once

#include "strace/run.h"
#include "strace/span.h"

namespace ferry::strace {

class Log {
  public:
    // `owner` is the thread that the file's name gives, or 0.
    Log(Run &destination, int owner) : run(destination), lone_tid(owner), file_owner(owner) {}

    // Returns the task that the line has made, or 0.
    int read_line(Text line);
    void finish();

    Span span;
    uint64_t events = 0;
    std::string ending; // of the first task

  private:
    bool read_event(Text line);
    bool read_call(const Leader &leader, Text text, Text line);
    bool expects_bare_call();
    bool read_resumption(const Leader &leader, Text text);
    void read_notice(const Leader &leader, Text text);
    void read_other(Text line);
    void read_buried_call(Text line);
    void read_attachment(Text text);
    void continue_call(Task &task, const CallName &name, const Remainder &remainder);

    Task &start_event(const Leader &leader, bool is_call);
    Task &named_task(int tid, bool is_call);
    Task &lone_task(bool is_call);
    void close_last_event();

    Run &run;
    int lone_tid; // whose the lines without a pid are
    int file_owner;
    std::optional<int> first_tid;
    int attached_threads = 0; // of the first task's process, that have not shown yet
    int new_child = 0;
    int last_named = 0; // by the last event, if it had a pid
    bool has_times = false;

    // What the last event has left open, each with its task.
    std::optional<int> broken_line;
    std::optional<int> stack_owner;
    std::optional<int> ended;
};

} // namespace ferry::strace
