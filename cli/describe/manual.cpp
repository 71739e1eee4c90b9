#include "describe/manual.h"

#include "base/failure.h"
#include "base/strings.h"
#include "run/options.h"

#include <fmt/format.h>

namespace ferry {
namespace {

// The first escape keeps a dot at the start from being a request.
std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    bool in_code = false;
    for (const char letter : text) {
        if (letter == '`')
            escaped += (in_code = !in_code) ? "\\fB" : "\\fP";
        else if (letter == '-' || letter == '\\')
            escaped += letter == '-' ? "\\-" : "\\e";
        else
            escaped += letter;
    }
    return escaped;
}

std::string bold(std::string_view text) {
    return "\\fB" + roff(text) + "\\fP";
}

std::string italic(std::string_view text) {
    return "\\fI" + roff(text) + "\\fP";
}

void print_item(const std::string &term, std::string_view help) {
    fmt::print(".TP\n{}\n{}.\n", term, roff(help));
}

std::string term_of(const OptionOutline &option) {
    const std::string names = fmt::to_string(fmt::join(option.names, ", "));
    std::string term = option.is_positional() ? italic(names) : bold(names);
    if (option.argument.empty())
        return term;
    return term + (option.argument.starts_with("[=") ? "" : " ") + italic(option.argument);
}

void print_options(const CommandOutline &command) {
    for (const OptionOutline &option : command.options)
        if (option.names.back() != "--help")
            print_item(term_of(option), option.help);
}

std::string synopsis_of(const CommandOutline &command) {
    std::string words;
    bool has_more = false;
    for (const OptionOutline &option : command.options) {
        // CLI11 never sees the user's command, so it does not know that one is required.
        if (option.required || option.names.front() == "COMMAND")
            words += " " + term_of(option);
        else if (option.is_positional())
            words += " [" + term_of(option) + "]";
        else
            has_more |= option.names.back() != "--help";
    }
    return bold("ferry " + command.name) + (has_more ? " [" + italic("OPTION") + "]..." : "") +
           words;
}

void print_reference(const CommandOutline &program) {
    fmt::print(".SH OPTIONS\n");
    for (const OptionOutline &option : program.options)
        print_item(term_of(option), option.help);
    fmt::print(".SH COMMANDS\n");
    for (const CommandOutline &command : program.subcommands) {
        fmt::print(".SS {}\n{}\n.PP\n{}.\n", command.name, synopsis_of(command),
                   roff(command.help));
        print_options(command);
    }
    fmt::print(".SH OPTIMISATIONS\nThese are the names for {}.\n", bold("--disable"));
#define X(name, help) print_item(bold(#name), help);
    FERRY_OPTIMISATIONS(X)
#undef X
    fmt::print(".SH ENVIRONMENT\n");
    for (const OptionSpec &spec : option_specs)
        if (*spec.help)
            print_item(bold(spec.variable) + "=" + italic(*spec.argument ? spec.argument : "1"),
                       "As `" + spec.name + "`, which wins over it");
}

} // namespace

void print_manual(const CommandOutline &program, const std::string &path) {
    constexpr std::string_view mark = "@REFERENCE@\n";
    const std::string page = read_file(path);
    const size_t at = page.find(mark);
    if (at == std::string::npos)
        throw Failure(printable(path) + " is no template of the man page");
    fmt::print("{}", page.substr(0, at));
    print_reference(program);
    fmt::print("{}", page.substr(at + mark.size()));
}

} // namespace ferry
