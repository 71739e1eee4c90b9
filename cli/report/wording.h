// The phrases that the terminal, the page and the graph share. All are printable ASCII.
#pragma once

#include "report/analysis.h"

#include <span>

namespace ferry {

// Cuts the middle out of a text that is too long.
std::string shortened(const std::string &text, size_t width);

std::string base_name(const std::string &path);

// "writev connection"
std::string call_text(const Node &node);

// A function and its "file.c:12". Without symbols, "module+0x1234" is the location.
struct Place {
    std::string function;
    std::string location;
    bool in_source = false;
};

Place place_of(const Node &node, const Profile &profile);
std::string place_text(const Node &node, const Profile &profile, size_t width);

// "1,200 EAGAIN, 3 ENOENT": the most frequent few.
std::string errors_text(const Weight &weight);

struct Fact {
    const char *label;
    std::string text;
};

std::vector<Fact> header_facts(const Analysis &analysis);

std::string prediction_text(const Analysis &analysis);

// The sentence that leads to its command, or says that there is none.
std::string next_step_text(const NextStep &next);

// "Loop of 8 calls, 1,200 times: 93% of all calls, 1.20 s"
std::string headline(const Sequence &sequence, const Analysis &analysis);

// The first calls of a sequence, and a note on the rest or else nothing.
std::span<const size_t> listed_steps(const Sequence &sequence);
std::string unlisted_steps_text(const Sequence &sequence);

// The table of the costliest calls. A cell with nothing to say is "-".
std::span<const size_t> listed_calls(const Analysis &analysis);
const char *costliest_title(const Profile &profile);
std::vector<std::string> cost_titles(const Profile &profile);
std::vector<std::string> cost_cells(const Weight &weight, const Profile &profile);

inline constexpr const char *no_sequences_text = "No sequence of calls is repeated often.";

} // namespace ferry
