#include "cc/cc.h"

#include "base/failure.h"
#include "base/strings.h"
#include "cc/clang.h"
#include "control/compiler.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace ferry {
namespace {

bool has_any(const Command &words, const Command &options) {
    return std::ranges::find_first_of(words, options) != words.end();
}

// With the words of response files, well enough to look for an option. A pipe is left to Clang.
Command all_words(const Command &command, int deepest = 8) {
    Command words;
    for (const std::string &word : command) {
        std::error_code unreadable;
        const Command more =
            deepest && word.starts_with('@') &&
                    std::filesystem::is_regular_file(word.substr(1), unreadable)
                ? all_words(split(read_file(word.substr(1)), " \t\r\n\"'"), deepest - 1)
                : Command{word};
        words.insert(words.end(), more.begin(), more.end());
    }
    return words;
}

// No option can follow "--".
void add_options(Command &command, const Command &options) {
    command.insert(std::ranges::find(command, "--"), options.begin(), options.end());
}

// Takes Ferry's own options off the arguments. Returns whether they ask for the plugin.
bool take_options(Command &arguments) {
    constexpr std::string_view with_profile = "--cluster=";
    bool clusters = false;
    std::string profile;
    const auto end = std::ranges::find(arguments, "--");
    const auto take = [&](const std::string &word) {
        if (word == with_profile)
            throw Failure("--cluster= names no profile", Status::usage);
        if (word != "--cluster" && !word.starts_with(with_profile))
            return false;
        profile = word.substr(std::min(word.size(), with_profile.size()));
        return clusters = true;
    };
    arguments.erase(std::remove_if(arguments.begin(), end, take), end);
    if (!profile.empty() && access(profile.c_str(), R_OK) != 0)
        throw system_failure("cannot read the profile " + printable(profile));
    if (clusters)
        setenv(FERRY_PROFILE_VARIABLE, profile.c_str(), 1);
    return clusters;
}

std::string plugin_path() {
    const std::string plugin = own_prefix() / "lib" / FERRY_PLUGIN_NAME;
    if (access(plugin.c_str(), R_OK) != 0)
        throw system_failure("cannot read Ferry's plugin " + printable(plugin));
    return plugin;
}

// Only LLD can load the plugin for the optimisation that it does itself.
bool optimises_in_lld(const Command &command) {
    const auto last_with = [&command](std::initializer_list<std::string_view> starts) {
        const auto found =
            std::find_if(command.rbegin(), command.rend(), [&](const std::string &word) {
                return std::ranges::any_of(starts,
                                           [&word](auto start) { return word.starts_with(start); });
            });
        return found == command.rend() ? "" : *found;
    };
    return last_with({"-flto", "-fno-lto"}).starts_with("-flto") &&
           last_with({"-fuse-ld=", "--ld-path="}).find("lld") != std::string::npos;
}

void add_libraries(Command &command, const Command &words) {
    const std::string folder = own_prefix() / "lib";
    // Ahead of the inputs, a library would not seem needed yet.
    const bool is_early = has_any(command, {"--"});
    // Objects of any earlier `ferry cc --cluster` may be among them.
    add_options(command, {"-L" + folder, "-Wl,--push-state",
                          is_early ? "-Wl,--whole-archive" : "-Wl,--no-whole-archive",
                          "-l:libferry-compiled.a", "-Wl,--pop-state"});
    // Unlike -Wl, -Xlinker leaves commas in the path alone.
    if (!has_any(words, {"-static", "--static", "-static-pie"}))
        add_options(command, {"-Xlinker", "-rpath=" + folder, "-Wl,--push-state",
                              is_early ? "-Wl,--no-as-needed" : "-Wl,--as-needed", "-lferry",
                              "-Wl,--pop-state"});
}

} // namespace

void exec_compiler(Language language, Command arguments) {
    const bool needs_plugin = take_options(arguments);
    Command command{find_clang(needs_plugin)};
    if (language == Language::cxx)
        command.emplace_back("--driver-mode=g++");
    command.insert(command.end(),
                   {"--start-no-unused-arguments", "-I" + (own_prefix() / "include").native()});
    if (needs_plugin)
        command.push_back("-fpass-plugin=" + plugin_path());
    command.emplace_back("--end-no-unused-arguments");
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Command words = all_words(command);
    if (!has_any(words, {"-r"}) && would_link(command)) {
        add_libraries(command, words);
        if (needs_plugin && optimises_in_lld(words))
            add_options(command, {"-Xlinker", "--load-pass-plugin=" + plugin_path()});
    }
    exec(command.front(), command);
}

} // namespace ferry
