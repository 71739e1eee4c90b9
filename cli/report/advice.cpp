#include "report/advice.h"

#include "base/shell.h"
#include "report/clusters.h"
#include "report/quantities.h"

#include <algorithm>
#include <array>

namespace ferry {
namespace {

using Words = std::vector<std::string>;

bool is_worthwhile(double part, double calls) {
    return share(part, calls) >= 0.05;
}

Words before_command(Words words, const Profile &profile) {
    words.emplace_back("--");
    // strace cuts long words short, and a command with those would do something else.
    const auto is_cut = [&](const std::string &word) {
        return profile.source == Source::strace && word.ends_with("...");
    };
    if (profile.command.empty() || std::ranges::any_of(profile.command, is_cut))
        words.emplace_back("COMMAND");
    else
        words.insert(words.end(), profile.command.begin(), profile.command.end());
    return words;
}

// make expands the value, and then hands it to a shell. It takes the profiled build for up to date,
// and -B would have Automake's rules ask for the maintainer's tools.
Words rebuild_command(const std::string &path) {
    std::string option;
    for (const char letter : path.empty() ? "--cluster" : posix_word("--cluster=" + path))
        option.append(letter == '$' ? 2 : 1, letter);
    return {"make", "clean", "all", "CC=ferry cc " + option, "CXX=ferry c++ " + option};
}

std::string saving(double saved, double calls, const char *of_what) {
    return "it would save " + percent_text(saved, calls) + " of " + of_what;
}

} // namespace

std::vector<Advice> advise(const Sequence &sequence, const Profile &profile, const Graph &graph) {
    std::vector<Advice> advice;
    if (is_worthwhile(sequence.borrows, sequence.calls))
        advice.push_back({Remedy::threads, "many threads wait here, and can switch in user space"});
    if (is_worthwhile(sequence.saved, sequence.calls))
        advice.push_back({Remedy::run, saving(sequence.saved, sequence.calls, "these calls")});
    if (const char *cluster = cluster_in(sequence, profile, graph))
        advice.push_back({Remedy::cluster, cluster});
    if (advice.empty())
        advice.push_back({Remedy::nothing, "Ferry can join or drop too few of these calls"});
    return advice;
}

NextStep choose_next_step(const std::vector<Sequence> &sequences, const Profile &profile,
                          const Graph &graph, const std::string &path) {
    const Weight &total = graph.total;
    if (is_worthwhile(total.borrows, total.calls))
        return {{Remedy::threads, "many threads wait in turn, and can switch in user space"},
                before_command({"ferry", "run", "--threads"}, profile)};
    if (is_worthwhile(total.saved, total.calls))
        return {{Remedy::run, saving(total.saved, total.calls, "the calls")},
                before_command({"ferry", "run"}, profile)};
    double clustered = 0;
    for (const Sequence &sequence : sequences)
        if (cluster_in(sequence, profile, graph))
            clustered += sequence.calls;
    if (is_worthwhile(clustered, total.calls))
        return {{Remedy::cluster,
                 percent_text(clustered, total.calls) +
                     " of the calls are in sequences that a rebuild from source can cluster"},
                rebuild_command(path)};
    if (!profile.gaps.empty())
        return {{Remedy::strace, "strace sees the programs that were not recorded"},
                strace_command(profile)};
    return {{Remedy::nothing, total.calls == 0 ? "no calls were recorded"
                                               : "Ferry can join or drop too few of the calls"},
            {}};
}

Words strace_command(const Profile &profile) {
    return before_command({"strace", "-f", "-ttt", "-T", "-yy", "-o", "strace.log"}, profile);
}

const char *name_of(Remedy remedy) {
    return std::array{"threads", "run", "cluster", "strace", "nothing"}.at(
        static_cast<size_t>(remedy));
}

const char *title_of(Remedy remedy) {
    return std::array{"ferry run --threads", "ferry run", "ferry cc --cluster", "strace",
                      "Nothing would help"}
        .at(static_cast<size_t>(remedy));
}

} // namespace ferry
