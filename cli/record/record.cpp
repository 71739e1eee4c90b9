#include "record/record.h"

#include "base/failure.h"
#include "base/shell.h"
#include "record/collector.h"
#include "record/destination.h"
#include "record/inherited.h"
#include "record/symbols.h"
#include "record/watched.h"
#include "run/launch.h"
#include "run/preload.h"

#include <fmt/format.h>

namespace ferry {
namespace {

using namespace std::chrono_literals;

// Between gatherings. Where many threads end, their blocks are soon needed again.
constexpr auto shortest_pause = 10ms;
constexpr auto longest_pause = 200ms;
constexpr size_t many_threads = 32;
constexpr auto between_drafts = 5s;

uint64_t total_calls(const Profile &profile) {
    uint64_t calls = 0;
    for (const Thread &thread : profile.threads)
        for (const auto &[edge, weight] : thread.edges)
            calls += weight.calls;
    return calls;
}

class Recording {
  public:
    Recording(Command recorded, std::string path)
        : command(std::move(recorded)), output(std::move(path)),
          obstacle(command_obstacle(command)), destination(output) {
        preload_library();
        if (takes_drafts)
            destination.write(snapshot());
    }

    // The command's wait status.
    int run() {
        Watched watched(command, collector.path());
        release_inherited_descriptors(output);
        auto next_draft = std::chrono::steady_clock::now() + between_drafts;
        for (auto pause = shortest_pause; watched.wait(pause);) {
            pause = collector.gather() >= many_threads ? shortest_pause
                                                       : std::min(2 * pause, longest_pause);
            if (watched.take_interruption() || std::chrono::steady_clock::now() > next_draft) {
                write_draft();
                next_draft = std::chrono::steady_clock::now() + between_drafts;
            }
        }
        finish(watched.ending());
        return watched.wait_status();
    }

  private:
    [[nodiscard]] Profile snapshot() const {
        Profile profile = collector.snapshot();
        profile.command = command;
        if (obstacle != REASON_none)
            profile.gaps.insert(profile.gaps.begin(),
                                {command.front(), reason_explanation(obstacle)});
        return profile;
    }

    // In case this process is killed. A failure must not leave the command unwatched.
    void write_draft() {
        try {
            if (takes_drafts)
                destination.write(snapshot());
        } catch (const Failure &failure) {
            report(failure);
            takes_drafts = false;
        }
    }

    void finish(const std::string &ending) {
        Profile profile = snapshot();
        profile.ending = ending;
        add_symbols(profile, collector.changed_modules());
        destination.write(profile);
        complain(fmt::format("recorded {} calls; see them with `ferry report {}`",
                             fmt::group_digits(total_calls(profile)),
                             shell_word(output.starts_with('-') ? "./" + output : output)));
    }

    Command command;
    std::string output;
    reason obstacle;
    Destination destination;
    bool takes_drafts = destination.takes_drafts();
    Collector collector;
};

} // namespace

void record(const Command &command, const std::string &output) {
    const int status = Recording(command, output).run();
    end_likewise(status);
}

} // namespace ferry
