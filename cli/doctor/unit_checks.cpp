#include "doctor/unit_checks.h"

#include "base/programs.h"
#include "base/strings.h"
#include "control/added_calls.h"
#include "control/program.h"
#include "doctor/systemd.h"
#include "profile/call_names.h"
#include "run/preload.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <set>

namespace ferry {
namespace {

namespace fs = std::filesystem;

Finding about(const Assignment &setting, Grade grade, const std::string &effect,
              const std::string &advice = {}) {
    return {setting.key, grade, fmt::format("{} ({})", effect, setting.place), advice};
}

// What stands before the program: "-", "@", ":", "+" or "!".
std::string prefix_of(const Assignment &command) {
    return command.value.substr(0, command.value.find_first_not_of("-@:+!"));
}

void check_program(const Assignment &command, Findings &findings) {
    auto words = Assignment{"", command.value.substr(prefix_of(command).size()), ""}.words();
    if (!words.empty() && fs::path(words.front()).filename() == "ferry")
        words.erase(words.begin(), std::ranges::find(words, "--"));
    std::erase(words, "--");
    if (words.empty())
        return;
    const std::string program = search_path(words.front()).value_or(words.front());
    if (const reason obstacle = program_obstacle(AT_FDCWD, program.c_str()))
        findings.push_back(about(command, Grade::problem,
                                 fmt::format("{} runs natively because {}", printable(program),
                                             reason_explanation(obstacle))));
}

void check_environment(const Unit &unit, Findings &findings) {
    for (const Assignment &setting : unit.all("UnsetEnvironment"))
        if (std::ranges::count(setting.words(), "LD_PRELOAD") > 0)
            findings.push_back(about(setting, Grade::problem,
                                     "LD_PRELOAD does not reach the program", keep_protection));
    std::map<std::string, std::pair<std::string, Assignment>> variables;
    for (const Assignment &setting : unit.all("Environment"))
        for (const std::string &word : setting.words())
            variables[word.substr(0, word.find('='))] = {word, setting};
    for (const auto &[name, latest] : variables) {
        const auto &[word, setting] = latest;
        if (name == "LD_AUDIT" && word != name + "=")
            findings.push_back(about(setting, Grade::problem, "Ferry leaves under LD_AUDIT"));
        if (word == "FERRY_START=off" || (name == "FERRY_DISABLE" && word != name + "="))
            findings.push_back(about(setting, Grade::note, printable(word) + " holds Ferry back"));
    }
}

// Which assignment, if any, keeps the program from making a call.
class CallFilter {
  public:
    CallFilter(const std::vector<Assignment> &settings, const CallGroups &known) : groups(known) {
        if (!settings.front().value.starts_with('~')) {
            otherwise = &settings.front();
            apply("@default", nullptr);
        }
        for (const Assignment &setting : settings)
            for (const std::string &word : split(setting.value, "~ \t\"'"))
                apply(word.substr(0, word.find(':')),
                      setting.value.starts_with('~') ? &setting : nullptr);
    }

    [[nodiscard]] const Assignment *forbids(const std::string &call) const {
        const auto found = verdicts.find(call);
        return found == verdicts.end() ? otherwise : found->second;
    }

  private:
    void apply(const std::string &name, const Assignment *forbidder) {
        const auto group = groups.find(name);
        if (group == groups.end())
            verdicts[name] = forbidder;
        else
            for (const std::string &member : group->second)
                apply(member, forbidder);
    }

    const CallGroups &groups;
    const Assignment *otherwise = nullptr;
    std::map<std::string, const Assignment *> verdicts;
};

void check_filter(const Unit &unit, Findings &findings) {
    const auto settings = unit.all("SystemCallFilter");
    if (settings.empty())
        return;
    const CallGroups groups = call_groups();
    if (groups.empty()) {
        findings.push_back(
            about(settings.front(), Grade::note, "it cannot be checked without systemd-analyze"));
        return;
    }
    const CallFilter filter(settings, groups);
    const auto check = [&](std::initializer_list<long> calls, Grade grade, const char *user,
                           const char *advice) {
        std::set<std::string> names;
        const Assignment *setting = nullptr;
        for (const long number : calls) {
            if (const Assignment *forbidder = filter.forbids(call_name(number))) {
                names.insert(call_name(number));
                setting = forbidder;
            }
        }
        if (setting)
            findings.push_back(
                about(*setting, grade,
                      fmt::format("it forbids {}, which {} needs", fmt::join(names, ", "), user),
                      advice));
        return setting != nullptr;
    };
    if (!check({FERRY_TRIAL_CALLS}, Grade::problem, "Ferry's trial of the filter",
               "This protects the program, so keep it. Do not load Ferry here: the filter could "
               "kill the program.") &&
        !check({FERRY_ADDED_CALLS}, Grade::problem, "Ferry", keep_protection))
        check({FERRY_CARRIER_CALLS}, Grade::note, "--threads", "The rest of Ferry works.");
}

// How many components of `file` lie in `folder`, or 0 if it is elsewhere.
size_t depth_within(const fs::path &folder, const fs::path &file) {
    std::error_code unreadable;
    const fs::path real = fs::weakly_canonical(folder / "", unreadable) / "";
    const bool is_within = folder.is_absolute() && (file / "").native().starts_with(real.native());
    return is_within ? std::distance(real.begin(), real.end()) : 0;
}

struct Cover {
    std::optional<Assignment> setting;
    size_t depth = 0;

    void offer(const Assignment &candidate, const std::vector<std::string> &paths,
               const fs::path &file) {
        for (const std::string &path : paths) {
            const size_t start = std::min(path.find_first_not_of("-+"), path.size());
            const size_t found = depth_within(path.substr(start, path.find(':') - start), file);
            if (found > depth)
                *this = {candidate, found};
        }
    }
};

// The setting with the longest path that holds the file.
Cover cover_of(const Unit &unit, std::initializer_list<const char *> keys, const fs::path &file) {
    Cover cover;
    for (const char *key : keys)
        for (const Assignment &setting : unit.all(key))
            cover.offer(setting, setting.words(), file);
    return cover;
}

void check_library(const Unit &unit, Findings &findings) {
    const fs::path library = preload_library();
    const auto tell = [&](const Cover &cover, const Cover &exception, const char *effect) {
        if (cover.setting && cover.depth > exception.depth)
            findings.push_back(
                about(*cover.setting, Grade::problem, printable(library.native()) + effect,
                      "Keep the setting. Install Ferry in a folder that it already allows."));
    };
    tell(cover_of(unit, {"NoExecPaths"}, library), cover_of(unit, {"ExecPaths"}, library),
         " may not be executed");
    Cover closed = cover_of(unit, {"InaccessiblePaths", "InaccessibleDirectories"}, library);
    Cover replaced = cover_of(unit, {"TemporaryFileSystem"}, library);
    if (const auto setting = unit.switched_on("ProtectHome", {"tmpfs"}))
        (setting->value == "tmpfs" ? replaced : closed)
            .offer(*setting, {"/home", "/root", "/run/user"}, library);
    for (const char *key : {"PrivateTmp", "DynamicUser"})
        if (const auto setting = unit.switched_on(key, {"disconnected"}))
            replaced.offer(*setting, {"/tmp", "/var/tmp"}, library);
    tell(closed, {}, " is out of reach");
    tell(replaced, cover_of(unit, {"BindPaths", "BindReadOnlyPaths"}, library), " is hidden");
    for (const char *key : {"RootDirectory", "RootImage"})
        if (const auto setting = unit.last(key))
            findings.push_back(
                about(*setting, Grade::note, "Ferry must be installed inside that root"));
}

void check_sandbox(const Unit &unit, Findings &findings) {
    if (const auto setting = unit.switched_on("MemoryDenyWriteExecute"))
        findings.push_back(about(*setting, Grade::problem,
                                 "Ferry may not rewrite the program's code", keep_protection));
    check_filter(unit, findings);
    check_library(unit, findings);
    for (const char *key : {"AppArmorProfile", "SELinuxContext", "SmackProcessLabel"})
        if (const auto setting = unit.last(key))
            findings.push_back(
                about(*setting, Grade::note, "no file is kept, so that the policy sees each open"));
}

void check_limits(const Unit &unit, Findings &findings) {
    for (const char *key : {"LimitNPROC", "TasksMax"}) {
        const auto setting = unit.last(key);
        if (setting &&
            to_number<long>(setting->value.substr(0, setting->value.find(':'))).value_or(2) < 2)
            findings.push_back(
                about(*setting, Grade::note,
                      "with no room for Ferry's thread, no output is held and no file kept"));
    }
}

} // namespace

Findings examine_unit(const Unit &unit) {
    Findings findings;
    const auto command = unit.last("ExecStart");
    if (command)
        check_program(*command, findings);
    check_environment(unit, findings);
    // "+" exempts a command from the sandbox.
    if (!command || prefix_of(*command).find('+') == std::string::npos)
        check_sandbox(unit, findings);
    check_limits(unit, findings);
    if (!has_problem(findings))
        findings.push_back({"settings", Grade::ok, "none keeps Ferry off"});
    return findings;
}

} // namespace ferry
