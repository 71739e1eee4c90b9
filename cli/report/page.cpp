#include "report/page.h"

#include "base/shell.h"
#include "base/strings.h"
#include "report/dot.h"
#include "report/graphviz.h"
#include "report/page_assets.h"
#include "report/wording.h"

#include <fmt/core.h>

namespace ferry {
namespace {

constexpr ExcerptLimits readable{.nodes = 30, .links = 48, .least_share = 0.02};
constexpr size_t place_width = 110;

std::string escaped(const std::string &text) {
    std::string result;
    for (const char letter : text) {
        if (std::string_view("&<>\"'").find(letter) == std::string_view::npos)
            result += letter;
        else
            result += fmt::format("&#{};", static_cast<int>(letter));
    }
    return result;
}

std::string element(const char *tag, const std::string &text, const std::string &attributes = "") {
    return fmt::format("<{0}{1}{2}>{3}</{0}>", tag, attributes.empty() ? "" : " ", attributes,
                       escaped(text));
}

std::string faint(const char *tag, const std::string &text) {
    return text.empty() ? "" : element(tag, text, "class=faint");
}

std::string header(const Analysis &analysis) {
    std::string html = "<dl>\n";
    for (const Fact &fact : header_facts(analysis))
        html += element("dt", fact.label) + element("dd", fact.text) + "\n";
    if (!analysis.profile.gaps.empty())
        html += "<dt>To see those<dd>" +
                element("code", shell_line(strace_command(analysis.profile))) + "\n";
    return html + "</dl>\n";
}

std::string next_step(const Analysis &analysis) {
    const NextStep &next = analysis.next;
    std::string html = element("p", next_step_text(next));
    if (!next.command.empty())
        html += element("pre", shell_line(next.command));
    return "<section id=next>" + html + faint("p", prediction_text(analysis)) + "</section>\n";
}

std::string sequence_card(const Analysis &analysis, size_t number) {
    const Sequence &sequence = analysis.sequences[number];
    std::string html = fmt::format("<article class=sequence id=s{}>{}<ol>\n", number,
                                   element("button", headline(sequence, analysis)));
    for (const size_t index : listed_steps(sequence)) {
        const Node &node = analysis.profile.nodes[index];
        html += "<li>" + element("code", call_text(node)) + " " +
                faint("span", place_text(node, analysis.profile, place_width)) + "\n";
    }
    html += "</ol>" + faint("p", unlisted_steps_text(sequence));
    for (const Advice &advice : analysis.advice[number])
        html += fmt::format("<p class={}>{}: {}</p>\n", name_of(advice.remedy),
                            element("b", title_of(advice.remedy)), escaped(advice.why));
    return html + "</article>\n";
}

std::string hottest_sequences(const Analysis &analysis) {
    std::string html = "<h2>Hottest sequences</h2>\n";
    html += faint("p", analysis.sequences.empty() ? no_sequences_text
                                                  : "Choose one to see it in the graph.");
    for (size_t number = 0; number < analysis.sequences.size(); number++)
        html += sequence_card(analysis, number);
    return "<section>" + html + "</section>\n";
}

// What a node's label has no room for.
std::string tooltip(const Analysis &analysis, size_t index) {
    const Node &node = analysis.profile.nodes[index];
    std::string text = call_text(node);
    if (node.site) {
        const Site &site = analysis.profile.sites[*node.site];
        for (const Frame &frame : site.frames) {
            text += "\n" + printable(frame.function);
            if (!frame.file.empty())
                text += fmt::format(" ({}:{})", printable(frame.file), frame.line);
        }
        text += fmt::format("\n{}+{:#x}", printable(site.module), site.address);
    }
    if (const std::string errors = errors_text(analysis.graph.nodes[index]); !errors.empty())
        text += "\nfailed: " + errors;
    return element("div", shortened(text, 2000), fmt::format("hidden id=about-n{}", index)) + "\n";
}

std::string drawing(const Analysis &analysis) {
    const Excerpt excerpt = choose_excerpt(analysis, readable);
    std::string html = "<section id=drawing><h2>Graph of consecutive calls</h2>\n";
    html += faint("p", "Thicker and redder is more frequent. " + omission_text(excerpt, analysis));
    html += "<div id=graph tabindex=0>";
    // Graphviz would set the parts in one wide row, and its own packing loses edges' labels.
    for (const Excerpt &part : parts_of(excerpt, analysis.graph))
        html += draw_svg(dot_text(analysis, part, ""));
    html += "</div>\n";
    for (const size_t index : excerpt.nodes)
        html += tooltip(analysis, index);
    return html + "</section>\n";
}

std::string number_cells(const char *tag, const std::vector<std::string> &cells) {
    std::string html;
    for (const std::string &cell : cells)
        html += element(tag, cell, "class=number");
    return html + "\n";
}

std::string costliest_calls(const Analysis &analysis) {
    const Profile &profile = analysis.profile;
    std::string html = element("h2", costliest_title(profile)) +
                       "<div class=scroller><table>\n<tr><th>CALL<th>" +
                       number_cells("th", cost_titles(profile));
    for (const size_t index : listed_calls(analysis)) {
        const Node &node = profile.nodes[index];
        const Weight &weight = analysis.graph.nodes[index];
        html += "<tr><td>" + element("code", call_text(node)) + "<td>" +
                faint("div", place_text(node, profile, place_width)) +
                faint("div", weight.errors.empty() ? "" : "failed: " + errors_text(weight)) +
                number_cells("td", cost_cells(weight, profile));
    }
    return html + "</table></div>\n";
}

std::string title(const Profile &profile) {
    if (profile.command.empty())
        return "System calls";
    return "System calls of " + shortened(base_name(profile.command.front()), 60);
}

} // namespace

std::string html_report(const Analysis &analysis) {
    return fmt::format(R"(<!DOCTYPE html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width">
<meta http-equiv=Content-Security-Policy
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
<header class=columns>{2}{3}</header>
<main><div class=columns>{4}{5}</div>{6}</main>
<script>{7}</script>
</html>
)",
                       escaped(title(analysis.profile)), page_style, header(analysis),
                       next_step(analysis), hottest_sequences(analysis), drawing(analysis),
                       costliest_calls(analysis), page_script);
}

} // namespace ferry
