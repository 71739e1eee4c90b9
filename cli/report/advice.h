// What would help a sequence, and what to try next.
#pragma once

#include "report/sequences.h"

namespace ferry {

enum class Remedy { threads, run, cluster, strace, nothing };

struct Advice {
    Remedy remedy = Remedy::nothing;
    std::string why;
};

struct NextStep : Advice {
    std::vector<std::string> command; // empty if nothing would help
};

// Never empty. What needs no rebuild comes first.
std::vector<Advice> advise(const Sequence &sequence, const Profile &profile, const Graph &graph);

// `path` is the profile's absolute path, or empty if the compiler could not read it.
NextStep choose_next_step(const std::vector<Sequence> &sequences, const Profile &profile,
                          const Graph &graph, const std::string &path);

// It makes a log of the programs that could not be recorded.
std::vector<std::string> strace_command(const Profile &profile);

// As in JSON, and as the user would type it.
const char *name_of(Remedy remedy);
const char *title_of(Remedy remedy);

} // namespace ferry
