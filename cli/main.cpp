// The command line of `ferry`.
#include "base/failure.h"
#include "base/strings.h"
#include "cc/cc.h"
#include "compare/compare.h"
#include "describe/completion.h"
#include "describe/manual.h"
#include "doctor/doctor.h"
#include "job/interruption.h"
#include "live/stat.h"
#include "live/switch.h"
#include "record/record.h"
#include "report/report.h"
#include "run/launch.h"
#include "run/options.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace ferry {
namespace {

// Everything that the command line can say.
struct Arguments {
    RunOptions run_options;
    Command command;
    Plan plan;
    ReportRequest report;
    std::string output = "ferry.profile";
    pid_t pid = 0;
    bool json = false;
    bool all = false;
    bool prometheus = false;
    std::vector<std::string> units;
};

constexpr const char *command_name = "COMMAND";

// Adds what `run` takes: its options, then a command.
void add_run_arguments(CLI::App &app, Arguments &arguments, const std::string &command_help) {
    for (size_t i = 0; i < option_specs.size(); i++) {
        const OptionSpec &spec = option_specs[i];
        if (!*spec.help)
            continue;
        const auto store = [&arguments, i](const std::string &value) {
            arguments.run_options[i] = value;
        };
        if (!*spec.argument) {
            app.add_flag_callback(spec.name, [store] { store("1"); }, spec.help);
            continue;
        }
        auto *option = app.add_option_function<std::string>(spec.name, store, spec.help);
        option->type_name(spec.argument);
        if (i == SETTING_disable)
            option->join(',');
        else
            option->take_last();
    }
    app.add_option(command_name)->description(command_help)->type_name("[ARG...]");
#define X(name, help) "\n  " #name ": " help
    app.footer("Optimisations:" FERRY_OPTIMISATIONS(X));
#undef X
}

CLI::Option *add_pid(CLI::App &app, Arguments &arguments) {
    const auto store = [&arguments](const std::string &value) {
        arguments.pid = to_number<pid_t>(value).value_or(0);
        if (arguments.pid <= 0)
            throw Failure("'" + printable(value) + "' is not a process id", Status::usage);
    };
    return app
        .add_option_function<std::string>("PID", store, "The process; its descendants are included")
        ->type_name("");
}

void require_command(const Arguments &arguments) {
    if (arguments.command.empty())
        throw Failure("no command to run; give it after the options", Status::usage);
}

void add_run(CLI::App &app, Arguments &arguments) {
    auto *run = app.add_subcommand("run", "Become a command, with Ferry in it and its children");
    add_run_arguments(*run, arguments, "The program, after the options or after --");
    run->callback([&] {
        require_command(arguments);
        export_options(arguments.run_options);
        exec_with_ferry(arguments.command);
    });
}

void add_stat(CLI::App &app, Arguments &arguments) {
    auto *stat = app.add_subcommand("stat", "Show what Ferry saves in a process, and why not more");
    auto *json = stat->add_flag("--json", arguments.json, "Print JSON");
    auto *all = stat->add_flag("--all", arguments.all, "Show every program that runs under Ferry");
    stat->add_flag("--prometheus", arguments.prometheus, "Print Prometheus's text format")
        ->needs(all)
        ->excludes(json);
    add_pid(*stat, arguments)->excludes(all);
    stat->callback([&] {
        const StatFormat format = arguments.json ? StatFormat::json : StatFormat::table;
        if (arguments.all)
            print_host_stat(arguments.prometheus ? StatFormat::prometheus : format);
        else if (arguments.pid)
            print_stat(arguments.pid, arguments.json);
        else
            throw CLI::RequiredError("PID or --all");
    });
}

void add_doctor(CLI::App &app, Arguments &arguments) {
    auto *command = app.add_subcommand("doctor", "Show whether this host, or a unit, allows Ferry");
    command->add_option("UNIT", arguments.units, "A systemd service or its file; - is stdin")
        ->type_name("");
    command->callback([&arguments] { print_diagnosis(arguments.units); });
}

void add_switch(CLI::App &app, Arguments &arguments, bool off) {
    auto *command = off ? app.add_subcommand("off", "Stop accelerating a live process")
                        : app.add_subcommand("on", "Resume accelerating a live process");
    add_pid(*command, arguments)->required();
    command->callback([&arguments, off] { switch_tree(arguments.pid, off); });
}

// CLI11's own check of a range lets NaN through, and prints its limits with six decimals.
template <typename Number>
void add_number(CLI::App &app, const char *name, const char *argument, Number &number, Number least,
                Number most, const char *help) {
    const auto store = [=, &number](const std::string &text) {
        const auto value = to_number<Number>(text);
        if (!value || !(*value >= least && *value <= most))
            throw Failure(fmt::format("{} is '{}', but must be a number from {} to {}", name,
                                      printable(text), least, most),
                          Status::usage);
        number = *value;
    };
    app.add_option(name)
        ->description(fmt::format("{} (default {})", help, number))
        ->type_name(argument)
        ->each(store);
}

void add_compare(CLI::App &app, Arguments &arguments) {
    constexpr double day = 24 * 60 * 60;
    Plan &plan = arguments.plan;
    auto *command = app.add_subcommand("compare", "Measure your server with and without Ferry");
    command->add_option("--load", plan.load, "Shell command that loads the server, then ends")
        ->type_name("CMD")
        ->required();
    command
        ->add_option("--ready", plan.ready, "Wait until CMD succeeds, not until the server listens")
        ->type_name("CMD");
    command->add_option("--work", plan.work_pattern, "Finds the work done in the load's output")
        ->type_name("REGEX");
    add_number(*command, "--pairs", "N", plan.pairs, 2, 1000, "Pairs of runs");
    add_number(*command, "--warmup", "SECONDS", plan.warmup_seconds, 0.0, day,
               "Unmeasured load before each run");
    add_number(*command, "--timeout", "SECONDS", plan.timeout_seconds, 0.1, day,
               "Time for the server to start, and to stop");
    command->add_flag("--json", arguments.json, "Print JSON");
    add_run_arguments(*command, arguments, "The server, after the options or after --");
    command->callback([&arguments] {
        require_command(arguments);
        export_options(arguments.run_options);
        arguments.plan.server = arguments.command;
        compare(arguments.plan, arguments.json);
    });
}

void add_report(CLI::App &app, Arguments &arguments) {
    ReportRequest &request = arguments.report;
    auto *command = app.add_subcommand("report", "Show a profile, and what Ferry would save");
    command->add_option("FILE", request.files, "A profile, or the logs of strace; - is stdin")
        ->type_name("")
        ->required();
    auto *json = command->add_flag("--json", request.json, "Print JSON");
    auto *dot = command->add_flag("--dot", request.dot, "Print the graph for Graphviz");
    auto *html = command->add_option_function<std::string>(
        "--html", [&request](const std::string &path) { request.html = path; },
        "Write a page with the graph");
    html->type_name("OUT")->excludes(json)->excludes(dot);
    json->excludes(dot);
    command->callback([&request] { make_report(request); });
}

void add_profile(CLI::App &app, Arguments &arguments) {
    auto *command = app.add_subcommand("profile", "Run a command, and record its system calls");
    command->add_option("-o,--output", arguments.output, "The profile (default ferry.profile)")
        ->type_name("FILE");
    command->add_option(command_name)
        ->description("The program, after the options or after --")
        ->type_name("[ARG...]");
    command->callback([&arguments] {
        require_command(arguments);
        export_options(arguments.run_options);
        record(arguments.command, arguments.output);
    });
}

constexpr const char *compilers = "Compilers";

void add_compiler(CLI::App &app, Arguments &arguments, Language language) {
    auto *command = language == Language::c
                        ? app.add_subcommand("cc", "Run Clang, with Ferry's headers and library")
                        : app.add_subcommand("c++", "Run Clang for C++, as `cc` does for C");
    command->group(compilers);
    // For the man page and the completions. exec_compiler gets the words unparsed.
    command->add_option("--cluster")
        ->description("Merge reads and writes; with a profile, those that it names")
        ->type_name("[=PROFILE]");
    command->add_flag("--interrupts")->description("Add the probes that run interrupt handlers");
    command->add_option("ARG...")->description("Passed on to Clang")->type_name("");
    command->callback([&arguments, language] { exec_compiler(language, arguments.command); });
}

const CLI::App &subcommand_named(const CLI::App &app, const std::string &name) {
    const auto found =
        app.get_subcommands([&](const CLI::App *each) { return each->check_name(name); });
    if (found.empty())
        throw Failure("'" + printable(name) + "' is not a command; see `ferry --help`",
                      Status::usage);
    return *found.front();
}

// Cuts the user's command off the words. CLI11 must not see it: it would rewrite "[a,b]".
Command take_command(const CLI::App &app, std::vector<std::string> &words) {
    if (words.empty() || words.front().starts_with('-'))
        return {};
    const CLI::App &subcommand = subcommand_named(app, words.front());
    auto word = words.begin() + 1;
    if (subcommand.get_group() == compilers) {
        Command for_clang(word, words.end());
        words.resize(1);
        return for_clang;
    }
    if (!subcommand.get_option_no_throw(command_name))
        return {};
    for (bool is_value = false; word != words.end() && *word != "--"; ++word) {
        if (!is_value && !word->starts_with('-'))
            break;
        const CLI::Option *option = is_value ? nullptr : subcommand.get_option_no_throw(*word);
        is_value = option && option->get_items_expected_min() > 0;
    }
    Command command(word != words.end() && *word == "--" ? word + 1 : word, words.end());
    words.erase(word, words.end());
    return command;
}

void obey(std::vector<std::string> words) {
    Arguments arguments;
    CLI::App app("Ferry makes servers spend less CPU on system calls.", "ferry");
    app.set_version_flag("--version", "ferry " FERRY_VERSION);
    app.require_subcommand(1);
    add_run(app, arguments);
    add_stat(app, arguments);
    add_switch(app, arguments, true);
    add_switch(app, arguments, false);
    add_compare(app, arguments);
    add_profile(app, arguments);
    add_report(app, arguments);
    add_doctor(app, arguments);
    add_compiler(app, arguments, Language::c);
    add_compiler(app, arguments, Language::cxx);

    if (!words.empty() && words.front() == "__complete")
        return print_completions(outline_of(app), {words.begin() + 1, words.end()});
    if (words.size() == 2 && words.front() == "__manual")
        return print_manual(outline_of(app), words.back());

    arguments.command = take_command(app, words);
    std::ranges::reverse(words); // as CLI11 takes them
    try {
        app.parse(words);
    } catch (const CLI::Success &request) {
        app.exit(request);
    } catch (const CLI::ParseError &error) {
        const auto chosen = app.get_subcommands();
        const std::string topic = chosen.empty() ? "" : chosen.front()->get_name() + " ";
        throw Failure(printable(error.what()) + "; see `ferry " + topic + "--help`", Status::usage);
    }
    if (std::fflush(stdout) != 0)
        throw system_failure("cannot write the output");
}

} // namespace
} // namespace ferry

int main(int argc, char **argv) {
    try {
        ferry::obey({argv + std::min(argc, 1), argv + argc});
        return 0;
    } catch (const ferry::Interrupted &interruption) {
        return std::raise(interruption.signal); // so that a calling script stops too
    } catch (const std::exception &error) {
        return ferry::report(error);
    }
}
