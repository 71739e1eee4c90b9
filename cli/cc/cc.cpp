#include "cc/cc.h"

#include "base/failure.h"
#include "base/strings.h"
#include "cc/clang.h"
#include "cc/folders.h"
#include "control/compiler.h"

#include <fmt/core.h>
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

struct Passes {
    bool cluster = false;
    bool interrupts = false;
    std::string profile;
};

// Takes Ferry's own options off the arguments.
Passes take_options(Command &arguments) {
    constexpr std::string_view with_profile = "--cluster=";
    Passes passes;
    const auto end = std::ranges::find(arguments, "--");
    const auto take = [&](const std::string &word) {
        if (word == with_profile)
            throw Failure("--cluster= names no profile", Status::usage);
        if (word == "--interrupts")
            return passes.interrupts = true;
        if (word != "--cluster" && !word.starts_with(with_profile))
            return false;
        passes.profile = word.substr(std::min(word.size(), with_profile.size()));
        return passes.cluster = true;
    };
    arguments.erase(std::remove_if(arguments.begin(), end, take), end);
    if (!passes.profile.empty() && access(passes.profile.c_str(), R_OK) != 0)
        throw system_failure("cannot read the profile " + printable(passes.profile));
    return passes;
}

void export_passes(const Passes &passes, bool with_lto) {
    const std::string names = std::string(passes.cluster ? "cluster," : "") +
                              (passes.interrupts ? "interrupts," : "") + (with_lto ? "lto" : "");
    setenv(FERRY_PASSES_VARIABLE, names.c_str(), 1);
    setenv(FERRY_PROFILE_VARIABLE, passes.profile.c_str(), 1);
}

std::string plugin_path() {
    const std::string plugin = own_prefix() / "lib" / FERRY_PLUGIN_NAME;
    if (access(plugin.c_str(), F_OK) != 0 && errno == ENOENT)
        throw Failure(
            fmt::format("--cluster and --interrupts need Ferry's plugin, and there is no "
                        "{}; install the package ferry-plugin, or build Ferry with LLVM {}",
                        printable(plugin), FERRY_LLVM_VERSION));
    if (access(plugin.c_str(), R_OK) != 0)
        throw system_failure("cannot read Ferry's plugin " + printable(plugin));
    return plugin;
}

std::string last_with(const Command &command, std::initializer_list<std::string_view> starts) {
    const auto found = std::find_if(command.rbegin(), command.rend(), [&](const std::string &word) {
        return std::ranges::any_of(starts, [&word](auto start) { return word.starts_with(start); });
    });
    return found == command.rend() ? "" : *found;
}

// Only LLD can load the plugin for the optimisation that it does itself. Probes cannot do without.
void add_plugin_to_link(Command &command, const Command &words, const Passes &passes) {
    const std::string linker = last_with(words, {"-fuse-ld=", "--ld-path="});
    const bool is_lld = linker.find("lld") != std::string::npos;
    if (passes.interrupts && !is_lld && !linker.empty())
        throw Failure("--interrupts with -flto needs LLD, not " + printable(linker), Status::usage);
    if (passes.interrupts && !is_lld)
        add_options(command, {"-fuse-ld=lld"});
    // At level 0, ThinLTO runs no plugin's pass.
    if (passes.interrupts && last_with(words, {"-O"}) == "-O0")
        add_options(command, {"-Wl,--lto-O1"});
    if (passes.interrupts || is_lld)
        add_options(command, {"-Xlinker", "--load-pass-plugin=" + plugin_path()});
}

void add_libraries(Command &command, const Command &words) {
    // Ahead of the inputs, a library would not seem needed yet.
    const bool is_early = has_any(command, {"--"});
    const auto add_archive = [&](const char *name) {
        add_options(command, {"-Wl,--push-state",
                              is_early ? "-Wl,--whole-archive" : "-Wl,--no-whole-archive", name,
                              "-Wl,--pop-state"});
    };
    add_options(command, library_options());
    // Objects of any earlier run with the plugin may be among them.
    add_archive("-lferry-compiled");
    if (!has_any(words, {"-static", "--static", "-static-pie"})) {
        add_options(command, rpath_options());
        add_options(command,
                    {"-Wl,--push-state", is_early ? "-Wl,--no-as-needed" : "-Wl,--as-needed",
                     "-lferry", "-Wl,--pop-state"});
    }
    // Last, so that a library takes nothing from it.
    add_archive("-lferry-interrupt");
}

} // namespace

void exec_compiler(Language language, Command arguments) {
    const Passes passes = take_options(arguments);
    const bool needs_plugin = passes.cluster || passes.interrupts;
    const Command words = all_words(arguments);
    const bool with_lto = last_with(words, {"-flto", "-fno-lto"}).starts_with("-flto");
    if (needs_plugin)
        export_passes(passes, with_lto);
    // Before Clang is looked for, because the plugin's package brings that too.
    const std::string plugin = needs_plugin ? plugin_path() : "";
    Command command{find_clang(needs_plugin)};
    if (language == Language::cxx)
        command.emplace_back("--driver-mode=g++");
    command.emplace_back("--start-no-unused-arguments");
    add_options(command, include_options());
    if (needs_plugin)
        command.push_back("-fpass-plugin=" + plugin);
    command.emplace_back("--end-no-unused-arguments");
    command.insert(command.end(), arguments.begin(), arguments.end());
    if (!has_any(words, {"-r"}) && would_link(command)) {
        add_libraries(command, words);
        if (needs_plugin && with_lto)
            add_plugin_to_link(command, words, passes);
    }
    exec(command.front(), command);
}

} // namespace ferry
