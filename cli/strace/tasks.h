// The threads that are alive, and what they share. Since a log need not show that a thread ends,
// the idlest are ended when memory runs short.
#pragma once

#include "strace/task.h"

#include <list>

namespace ferry::strace {

class Tasks {
  public:
    explicit Tasks(Graphs &destination) : graphs(destination) {}

    // Also marks it as active.
    Task *find(int tid);
    Task *most_recent();

    // A process of which nothing is known.
    Task &add_stranger(int tid);
    // `flags` are those of clone. A task that exists already gets the new parent.
    Task &add_child(Task &parent, int tid, long flags);

    // Gives the task its own copy of the descriptors.
    void unshare(Task &task);
    void execute(Task &task, Text program);
    void rename(Task &task, int tid);

    // Adds the task's last call to its graph.
    void commit(Task &task);
    void remove(Task &task);

    // The one to end, if memory is short.
    Task *surplus();

  private:
    class Meter : public std::pmr::memory_resource {
      public:
        size_t used = 0;

      private:
        void *do_allocate(size_t size, size_t alignment) override;
        void do_deallocate(void *block, size_t size, size_t alignment) override;
        [[nodiscard]] bool do_is_equal(const memory_resource &other) const noexcept override;
    };

    template <typename Object, typename... Parts> std::shared_ptr<Object> make(Parts &&...parts) {
        return std::allocate_shared<Object>(std::pmr::polymorphic_allocator<>(&meter),
                                            std::forward<Parts>(parts)...);
    }

    Task &place(int tid, std::shared_ptr<TracedProcess> process);

    Graphs &graphs;
    Meter meter;
    std::pmr::list<Task> by_activity{&meter}; // the idlest first
    std::pmr::unordered_map<int, std::pmr::list<Task>::iterator> by_tid{&meter};
};

} // namespace ferry::strace
