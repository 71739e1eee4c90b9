#include "report/terminal.h"

#include "base/shell.h"
#include "report/wording.h"

#include <fmt/core.h>

namespace ferry {
namespace {

constexpr size_t columns = 100;
constexpr size_t call_width = 29;
constexpr size_t cell_width = 10;
constexpr size_t label_width = 15;

std::string line(std::string text) {
    text.erase(text.find_last_not_of(' ') + 1);
    return text + "\n";
}

// Breaks at spaces where it can. Later lines start below the end of `lead`.
std::string wrapped(std::string lead, std::string_view text) {
    const size_t width = columns - lead.size();
    std::string lines;
    while (text.size() > width) {
        const size_t space = text.rfind(' ', width);
        const bool at_space = space != std::string_view::npos;
        lines += line(lead + std::string(text.substr(0, at_space ? space : width)));
        text.remove_prefix(at_space ? space + 1 : width);
        lead.assign(lead.size(), ' ');
    }
    return lines + line(lead + std::string(text));
}

// It must still work when pasted, so a word is never broken, however long.
std::string command_lines(const std::vector<std::string> &command) {
    std::string lines;
    std::string current = " ";
    for (const std::string &each : command) {
        const std::string word = shell_word(each);
        if (&each != &command.front() && current.size() + word.size() + 3 > columns) {
            lines += current + " \\\n";
            current = "   ";
        }
        current += " " + word;
    }
    return lines + current + "\n";
}

std::string header(const Analysis &analysis) {
    std::string text;
    for (const Fact &fact : header_facts(analysis))
        text += wrapped(fmt::format("{:<{}}", fact.label, label_width), fact.text);
    if (!analysis.profile.gaps.empty() && analysis.next.remedy != Remedy::strace)
        text += "\nstrace sees those programs too, and `ferry report` reads its log:\n" +
                command_lines(strace_command(analysis.profile));
    return text;
}

std::string table_row(const std::string &call, const std::vector<std::string> &cells) {
    std::string row = fmt::format("  {:<{}}", shortened(call, call_width), call_width);
    for (const std::string &cell : cells)
        row += fmt::format(" {:>{}}", cell, cell_width);
    return line(row);
}

std::string costliest_calls(const Analysis &analysis) {
    const Profile &profile = analysis.profile;
    std::string text =
        fmt::format("\n{}\n", costliest_title(profile)) + table_row("CALL", cost_titles(profile));
    const std::string indent(6, ' ');
    for (const size_t index : listed_calls(analysis)) {
        const Node &node = profile.nodes[index];
        const Weight &weight = analysis.graph.nodes[index];
        text += table_row(call_text(node), cost_cells(weight, profile));
        if (node.site)
            text += indent + "at " + place_text(node, profile, columns - indent.size() - 3) + "\n";
        if (!weight.errors.empty())
            text += wrapped(indent, "failed: " + errors_text(weight));
    }
    return text;
}

std::string sequence_lines(const Analysis &analysis, size_t number) {
    const Sequence &sequence = analysis.sequences[number];
    std::string text = wrapped(fmt::format("  {}. ", number + 1), headline(sequence, analysis));
    const std::string indent(7, ' ');
    for (const size_t index : listed_steps(sequence)) {
        const Node &node = analysis.profile.nodes[index];
        const std::string call =
            fmt::format("{}{:<{}} ", indent, shortened(call_text(node), call_width), call_width);
        text += line(call + place_text(node, analysis.profile, columns - call.size()));
    }
    if (const std::string rest = unlisted_steps_text(sequence); !rest.empty())
        text += indent + rest + "\n";
    for (const Advice &advice : analysis.advice[number])
        text += wrapped("     ", fmt::format("{}: {}", title_of(advice.remedy), advice.why));
    return text;
}

std::string hottest_sequences(const Analysis &analysis) {
    if (analysis.sequences.empty())
        return fmt::format("\n{}\n", no_sequences_text);
    std::string text = "\nHottest sequences";
    for (size_t number = 0; number < analysis.sequences.size(); number++)
        text += "\n" + sequence_lines(analysis, number);
    return text;
}

std::string next_step(const NextStep &next) {
    return wrapped("", next_step_text(next)) +
           (next.command.empty() ? "" : command_lines(next.command));
}

} // namespace

std::string terminal_report(const Analysis &analysis) {
    std::string text = header(analysis);
    if (!analysis.costliest.empty())
        text += costliest_calls(analysis) + hottest_sequences(analysis) + "\n" +
                wrapped("", prediction_text(analysis));
    return text + "\n" + next_step(analysis.next);
}

} // namespace ferry
