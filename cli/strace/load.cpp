#include "strace/load.h"

#include "base/failure.h"
#include "profile/format.h"
#include "strace/files.h"
#include "strace/foreign.h"
#include "strace/input.h"
#include "strace/log.h"

namespace ferry {
namespace strace {
namespace {

constexpr int most_open_files = 32;

class LogReader {
  public:
    LogReader(const std::vector<File> &all, ProgressBar &progress) : files(all), bar(progress) {}

    // `first` is the first of the files.
    Profile read_all(Input &first) {
        for (const File &file : files)
            unread.emplace(file.tid, &file);
        unread.erase(unread.begin());
        read(first, files.front().tid, 1);
        while (!unread.empty())
            read_file_of(unread.begin()->first, 1);
        Profile profile = run.finish();
        if (profile.nodes.empty())
            throw Failure(first.name() + " " + first_excuse);
        profile.seconds = span.seconds();
        return profile;
    }

  private:
    void read_file_of(int tid, int depth) {
        const auto file = unread.extract(unread.lower_bound(tid));
        Input input(file.mapped()->path, bar);
        read(input, tid, depth);
    }

    void read(Input &input, int tid, int depth) {
        if (looks_like_profile(input.ahead()))
            throw Failure(input.name() + " is a profile; only strace logs can be read together");
        if (const auto cause = foreign_format(input.ahead()))
            throw Failure(input.name() + " " + *cause);
        const std::string excuse = why_no_calls(input.ahead());
        const bool is_first = first_excuse.empty();
        if (is_first)
            first_excuse = excuse;
        // A thread may well end without a call.
        const bool may_be_idle = tid && input.ahead().empty();

        Log log(run, tid);
        while (const auto line = input.next_line())
            if (const int child = log.read_line(*line); child && unread.contains(child))
                read_child(child, depth);
        log.finish();

        if (log.events == 0 && !may_be_idle)
            throw Failure(input.name() + " " + excuse);
        span.add(log.span);
        if (is_first)
            run.graphs.profile().ending = log.ending;
    }

    // At its birth, when it has what its parent has. What it does to that lies in the parent's
    // future, so even a thread gets a copy.
    void read_child(int tid, int depth) {
        if (Task *child = run.tasks.find(tid))
            run.tasks.unshare(*child);
        if (depth < most_open_files)
            read_file_of(tid, depth + 1);
    }

    const std::vector<File> &files;
    ProgressBar &bar;
    std::multimap<int, const File *> unread;
    Run run;
    Span span;
    std::string first_excuse;
};

Profile read_profile_file(Input &input) {
    std::istream stream(&input);
    try {
        return read_profile(stream);
    } catch (const Failure &failure) {
        throw Failure(input.name() + ": " + failure.what(), failure.status);
    }
}

} // namespace
} // namespace strace

Profile load_profile(const std::vector<std::string> &paths) {
    const auto files = strace::find_files(paths);
    uint64_t total_size = 0;
    for (const auto &file : files)
        total_size += file.size;
    strace::ProgressBar bar(total_size);
    strace::Input first(files.at(0).path, bar);
    if (files.size() == 1 && looks_like_profile(first.ahead()))
        return strace::read_profile_file(first);
    return strace::LogReader(files, bar).read_all(first);
}

} // namespace ferry
