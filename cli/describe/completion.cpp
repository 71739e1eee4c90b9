#include "describe/completion.h"

#include "base/processes.h"
#include "base/strings.h"
#include "control/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace ferry {
namespace {

using Choices = std::vector<std::pair<std::string, std::string>>;

// `start` is the part of the word that comes before a choice.
void offer(const Choices &choices, const std::string &word, const std::string &start = "") {
    fmt::print("words\n");
    for (const auto &[choice, meaning] : choices)
        if ((start + choice).starts_with(word))
            fmt::print("{}{}\t{}\n", start, choice, meaning);
}

void offer_files() {
    fmt::print("files\n");
}

Choices options_of(const CommandOutline &command) {
    Choices choices;
    for (const OptionOutline &option : command.options)
        if (!option.is_positional())
            choices.emplace_back(option.names.back(), option.help);
    return choices;
}

Choices processes() {
    Choices choices;
    for (const Process &process : all_processes())
        choices.emplace_back(std::to_string(process.pid), printable(process.name));
    return choices;
}

Choices services() {
    Choices choices;
    for (const char *root : {"/etc", "/run", "/usr/local/lib", "/usr/lib"}) {
        std::error_code absent;
        for (const auto &file :
             std::filesystem::directory_iterator(std::string(root) + "/systemd/system", absent))
            if (file.path().extension() == ".service")
                choices.emplace_back(file.path().filename(), "");
    }
    return choices;
}

const OptionOutline *option_named(const CommandOutline &command, const std::string &name) {
    const auto found = std::ranges::find_if(command.options, [&name](const OptionOutline &option) {
        return std::ranges::count(option.names, name) > 0;
    });
    return found == command.options.end() ? nullptr : &*found;
}

bool takes_next_word(const OptionOutline *option) {
    return option && !option->is_positional() && !option->argument.empty() &&
           !option->argument.starts_with('[');
}

// `start` is "--option=" if that is in the same word.
void complete_value(const OptionOutline &option, const std::string &word, std::string start) {
    Choices choices;
    if (option.names.back() == "--disable") {
#define X(name, help) {#name, help},
        choices = {FERRY_OPTIMISATIONS(X)};
#undef X
        if (const size_t comma = word.rfind(','); comma != std::string::npos)
            start = word.substr(0, comma + 1);
    } else if (option.argument.find('|') != std::string::npos) {
        for (const std::string &choice : split(option.argument, "|"))
            choices.emplace_back(choice, "");
    } else if (option.argument == "OUT" || option.argument.find("FILE") != std::string::npos) {
        return offer_files();
    }
    offer(choices, word, start);
}

void complete_in(const CommandOutline &command, const Command &words) {
    const bool runs_command = option_named(command, "COMMAND");
    const size_t last = words.size() - 1;
    const std::string &word = words.back();
    for (size_t at = 1; at <= last; at++) {
        const bool ends_options = at < last && words[at] == "--";
        if (runs_command && (ends_options || !words[at].starts_with('-')))
            return fmt::print("command {}\n", at + (ends_options ? 2 : 1));
        const OptionOutline *option = option_named(command, words[at]);
        if (!takes_next_word(option))
            continue;
        at++;
        if (at == last)
            return complete_value(*option, word, "");
    }
    const size_t equals = word.find('=');
    if (word.starts_with('-') && equals != std::string::npos) {
        const OptionOutline *option = option_named(command, word.substr(0, equals));
        return option ? complete_value(*option, word, word.substr(0, equals + 1)) : offer({}, word);
    }
    if (word.starts_with('-'))
        offer(options_of(command), word);
    else if (option_named(command, "PID"))
        offer(processes(), word);
    else if (option_named(command, "UNIT...") && word.find('/') == std::string::npos)
        offer(services(), word);
    else
        offer_files();
}

} // namespace

void print_completions(const CommandOutline &program, const Command &words) {
    if (words.size() > 1) {
        const auto chosen =
            std::ranges::find(program.subcommands, words.front(), &CommandOutline::name);
        return chosen == program.subcommands.end() ? offer({}, "") : complete_in(*chosen, words);
    }
    const std::string word = words.empty() ? "" : words.front();
    if (word.starts_with('-'))
        return offer(options_of(program), word);
    Choices choices;
    for (const CommandOutline &command : program.subcommands)
        choices.emplace_back(command.name, command.help);
    offer(choices, word);
}

} // namespace ferry
