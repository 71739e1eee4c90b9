#include "cc/cc.h"

#include "cc/clang.h"

#include <algorithm>

namespace ferry {
namespace {

bool has_any(const Command &words, const Command &options) {
    return std::ranges::find_first_of(words, options) != words.end();
}

bool links_dynamically(const Command &command) {
    // -c is here only to spare most of a build the question.
    return !has_any(command, {"-c", "-r", "-static", "--static", "-static-pie"}) &&
           would_link(command);
}

void add_library(Command &command) {
    const std::string folder = own_prefix() / "lib";
    // No option can follow "--", and ahead of the inputs the library would not seem needed yet.
    const auto end = std::ranges::find(command, "--");
    const char *need = end == command.end() ? "-Wl,--as-needed" : "-Wl,--no-as-needed";
    // Unlike -Wl, -Xlinker leaves commas in the path alone.
    command.insert(end, {"-L" + folder, "-Xlinker", "-rpath=" + folder, "-Wl,--push-state", need,
                         "-lferry", "-Wl,--pop-state"});
}

} // namespace

void exec_compiler(Language language, const Command &arguments) {
    Command command{find_clang()};
    if (language == Language::cxx)
        command.emplace_back("--driver-mode=g++");
    command.insert(command.end(),
                   {"--start-no-unused-arguments", "-I" + (own_prefix() / "include").native(),
                    "--end-no-unused-arguments"});
    command.insert(command.end(), arguments.begin(), arguments.end());
    if (links_dynamically(command))
        add_library(command);
    exec(command.front(), command);
}

} // namespace ferry
