// The command line as plain data, from which the man page and the completions are made.
#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace ferry {

struct OptionOutline {
    std::vector<std::string> names; // with their dashes; a positional argument has one, without
    std::string argument;           // empty for a flag
    std::string help;
    bool required = false;

    [[nodiscard]] bool is_positional() const {
        return !names.front().starts_with('-');
    }
};

struct CommandOutline {
    std::string name;
    std::string help;
    std::vector<OptionOutline> options;
    std::vector<CommandOutline> subcommands;
};

CommandOutline outline_of(const CLI::App &app);

} // namespace ferry
