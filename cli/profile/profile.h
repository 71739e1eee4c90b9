// A profile in memory: for each thread, the weighted graph of its consecutive system calls.
// docs/profile-format.md describes the same as a file.
#pragma once

#include "rules/labels.h"

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

struct Frame {
    std::string function; // demangled; any of these may be empty or 0
    std::string file;
    unsigned line = 0;
    unsigned column = 0;

    auto operator<=>(const Frame &) const = default;
};

// Where the program called into libc, or made the call itself.
struct Site {
    std::string module;        // the executable or library
    uint64_t address = 0;      // the return address, as the module's file has it
    std::vector<Frame> frames; // inlined functions first; empty without symbols

    auto operator<=>(const Site &) const = default;
};

struct Node {
    std::string call;
    std::optional<size_t> site; // a log without stacks has none
    file_kind kind = FILE_KIND_none;
    enum detail detail = DETAIL_none;

    auto operator<=>(const Node &) const = default;
};

// What is known of some calls.
struct Weight {
    uint64_t calls = 0;
    uint64_t ns = 0;      // spent in them, by the wall clock
    uint64_t waits = 0;   // those that slept...
    uint64_t wait_ns = 0; // ...and their part of `ns`
    uint64_t bytes = 0;
    int64_t saved = 0; // kernel entries that `ferry run` would save
    int64_t saved_with_threads = 0;
    uint64_t borrows = 0; // calls that --threads would take as a reason to borrow the thread
    uint64_t same_descriptor = 0;           // calls on the descriptor of the call before
    std::map<std::string, uint64_t> errors; // by name, such as EAGAIN

    Weight &operator+=(const Weight &other);
};

// A call that is `to`, directly after one that is `from`. A thread's first has no `from`.
struct Edge {
    std::optional<size_t> from;
    size_t to = 0;

    auto operator<=>(const Edge &) const = default;
};

// A call that may sleep counts as a wait from this duration on.
inline constexpr uint64_t shortest_wait_ns = 50'000;

// So many threads keep a graph of their own. The later ones of a program share one.
inline constexpr size_t most_separate_threads = 256;

struct Thread {
    std::string program; // its path; may be empty in a log
    int pid = 0;         // both are 0 if unknown, or if the graph is shared
    int tid = 0;
    uint64_t count = 1; // threads that share the graph
    std::map<Edge, Weight> edges;
};

// A program that ran, wholly or from some point on, without being recorded.
struct Gap {
    std::string program;
    std::string reason; // follows "because"

    auto operator<=>(const Gap &) const = default;
};

enum class Source { ferry, strace };

struct Profile {
    Source source = Source::ferry;
    std::vector<std::string> command; // may be empty in a log
    double seconds = 0;               // 0 if unknown
    bool timed = true;                // false for a log without -T
    std::string ending;               // "exited with status 0", "killed by SIGSEGV", or empty
    uint64_t lost_calls = 0;          // for lack of room; in a log, lines that were cut or garbled
    std::vector<Gap> gaps;
    std::vector<Site> sites;
    std::vector<Node> nodes;
    std::vector<Thread> threads;
};

const char *name_of(file_kind kind);
const char *name_of(enum detail detail);

} // namespace ferry
