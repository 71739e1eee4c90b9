/* What the runtime counts, and the memory where a family of forked processes keeps the counts. */
#pragma once

#include <stdint.h>

enum counter_group {
    GROUP_TOTAL,
    GROUP_SAVED,    /* what each optimisation did */
    GROUP_DECLINED, /* why a call was left alone */
    GROUP_EVENT,
    GROUP_THREADS,
    GROUP_TRIP, /* why a borrowed thread went home */
};

/* X(name, group, meaning) */
#define FERRY_COUNTERS(X)                                                                         \
    X(calls, GROUP_TOTAL, "system calls that the program made")                                   \
    X(kernel_entries, GROUP_TOTAL, "kernel entries, Ferry's own included")                        \
    X(sends_joined, GROUP_SAVED, "sends that left together with an earlier one")                  \
    X(corks_dropped, GROUP_SAVED, "cork and uncork calls that were not needed")                   \
    X(sendfiles_fused, GROUP_SAVED, "small sendfile calls that became part of a send")            \
    X(sends_grouped, GROUP_SAVED, "replies that left in a row with those of other sockets")       \
    X(sends_batched, GROUP_SAVED, "sends that shared a ring crossing with another socket's")      \
    X(calls_shortened, GROUP_SAVED, "reads and writes that took the shorter way of recv or send") \
    X(opens_saved, GROUP_SAVED, "opens, and their closes, that a kept descriptor answered")       \
    X(stats_saved, GROUP_SAVED, "stat calls that did not have to follow their path")              \
    X(misses_saved, GROUP_SAVED, "look-ups of files known to be missing")                         \
    X(mappings_saved, GROUP_SAVED, "mmap and munmap calls that a kept mapping answered")          \
    X(file_reads_saved, GROUP_SAVED, "sendfile calls whose bytes came from a kept mapping")       \
    X(reads_skipped, GROUP_SAVED, "reads of a socket that had just been emptied")                 \
    X(accepts_skipped, GROUP_SAVED, "accepts of nothing that a cheaper poll answered")            \
    X(control_calls_dropped, GROUP_SAVED, "control calls that changed nothing, or cancelled")     \
    X(calls_merged, GROUP_SAVED, "recorded calls that became part of the one before")             \
    X(sends_posted, GROUP_SAVED, "sends that were posted to a system call thread")                \
    X(declined_files, GROUP_DECLINED, "repeated look-ups where keeping files did not pay")        \
    X(declined_alone, GROUP_DECLINED, "sends that nothing was likely to join")                    \
    X(declined_large, GROUP_DECLINED, "sends too large to be worth copying")                      \
    X(declined_no_room, GROUP_DECLINED, "sends on a socket that had no room")                     \
    X(declined_socket, GROUP_DECLINED, "sends on a shared, failed or specially set-up socket")    \
    X(declined_light_load, GROUP_DECLINED, "sends under a load too light for holding to pay")     \
    X(declined_no_helper, GROUP_DECLINED,                                                         \
      "sends while a limit on threads kept Ferry's helper out")                                   \
    X(declined_identity, GROUP_DECLINED,                                                          \
      "waits at home, because the thread's credentials or scheduling differ")                     \
    X(sends_held, GROUP_EVENT, "sends that were held")                                            \
    X(calls_recorded, GROUP_EVENT, "calls that a batching segment recorded")                      \
    X(flushes, GROUP_EVENT, "sends of held output")                                               \
    X(late_flushes, GROUP_EVENT, "times the helper thread sent output that had waited too long")  \
    X(short_flushes, GROUP_EVENT, "flushes that the kernel cut short")                            \
    X(deferred_errors, GROUP_EVENT, "errors met at a flush and kept for the program")             \
    X(files_invalidated, GROUP_EVENT, "kept look-ups that a change made stale")                   \
    X(posts_taken_back, GROUP_EVENT, "posted sends that their own thread made after all")         \
    X(ring_entries, GROUP_EVENT, "crossings through io_uring")                                    \
    X(trapped_calls, GROUP_EVENT, "calls that reached the gate by a trap, which is slow")         \
    X(modules_known, GROUP_EVENT, "libraries whose calls the table of sites listed")              \
    X(thread_switches, GROUP_THREADS, "times a carrier took up a thread, in user space")          \
    X(socket_waits_carried, GROUP_THREADS, "receives and sends that blocked in user space")       \
    X(polls_carried, GROUP_THREADS, "poll, select and epoll calls that blocked in user space")    \
    X(sleeps_carried, GROUP_THREADS, "sleeps that blocked in user space")                         \
    X(futex_waits_carried, GROUP_THREADS, "futex waits that blocked in user space")               \
    X(futex_wakes_saved, GROUP_THREADS, "futex wakes that did not need the kernel")               \
    X(times_saved, GROUP_THREADS, "times calls that an answer from the same tick served")         \
    X(threads_borrowed, GROUP_THREADS, "times a thread left home for a carrier")                  \
    X(threads_stolen, GROUP_THREADS, "ready threads that an idle carrier took from a busy one")   \
    X(carriers_started, GROUP_THREADS, "carriers started")                                        \
    X(home_for_call, GROUP_TRIP, "for a call that only the thread's own kernel thread can make")  \
    X(home_for_disk, GROUP_TRIP, "for a file call of a kind that has lately been slow")           \
    X(home_for_wait, GROUP_TRIP, "for a wait that a carrier cannot make or finish")               \
    X(home_for_signal, GROUP_TRIP, "for a signal or a fault")                                     \
    X(home_for_computing, GROUP_TRIP, "because the thread kept its carrier for too long")         \
    X(home_for_stall, GROUP_TRIP, "because another thread held up the carrier in the kernel")     \
    X(home_for_stop, GROUP_TRIP,                                                                  \
      "because the carriers ended: little to gain, or a change of identity")

enum counter {
#define X(name, group, meaning) COUNTER_##name,
    FERRY_COUNTERS(X)
#undef X
        COUNTER_COUNT
};

/* One thread's counts. Only that thread writes them. */
struct counter_slot {
    int32_t pid; /* as the process itself sees it; 0 while the slot is free */
    uint64_t count[COUNTER_COUNT];
} __attribute__((aligned(64)));

#define FAMILY_SLOTS 1024

/*
 * Shared by a process and all that it forks, until they exec. A worker can write anything here,
 * so nothing in it may decide what another process does, and readers must check every bound.
 */
struct family {
    uint64_t id; /* tells families apart */
    /* Threads that have ended, and those that found no free slot. A killed process leaves its
     * slots taken, so slots of a pid that is gone count as past too. */
    struct counter_slot past;
    struct counter_slot slots[FAMILY_SLOTS];
};
