// The syntax of one line of a log, whatever came before it.
#pragma once

#include "strace/scan.h"

#include <string>

namespace ferry::strace {

inline constexpr uint64_t ns_per_second = 1'000'000'000;

// What strace's options put in front of an event.
struct Leader {
    int tid = 0;
    Text program;                     // -Y
    std::optional<uint64_t> time_ns;  // of the day, or since 1970
    std::optional<uint64_t> delay_ns; // since the line before

    [[nodiscard]] bool empty() const {
        return !tid && !time_ns && !delay_ns;
    }
};

struct Result {
    std::optional<long> value; // none for "?"
    Text error;                // such as EAGAIN
    Text annotation;           // of a new descriptor, from its "<" on
    std::optional<uint64_t> ns;
};

// The part of a call that follows its name.
struct Remainder {
    Text arguments;
    std::optional<Result> result;
    bool unfinished = false; // if neither, something has broken into the line
};

struct StackFrame {
    Text module;
    Text function;
    uint64_t address = 0;
};

Leader take_leader(Text &line);

// Takes "name(". Empty if the text starts otherwise.
Text take_call_name(Text &text);

// Takes "<... name resumed>". Empty if the text starts otherwise.
Text take_resumed_name(Text &text);

Remainder parse_remainder(Text text);

std::optional<StackFrame> parse_frame(Text line);

// Undoes C's escapes, up to `end`.
std::string take_escaped(Text &text, char end);

} // namespace ferry::strace
