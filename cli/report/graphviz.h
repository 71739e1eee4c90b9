// Has Graphviz draw a graph.
#pragma once

#include <string>

namespace ferry {

// The <svg> element alone. Throws a Failure if `dot` is missing or fails.
std::string draw_svg(const std::string &dot_text);

} // namespace ferry
