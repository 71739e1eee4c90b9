#include "report/graphviz.h"

#include "base/capture.h"
#include "base/failure.h"
#include "base/strings.h"

namespace ferry {

std::string draw_svg(const std::string &dot_text) {
    const auto program = search_path("dot");
    if (!program)
        throw Failure("--html needs Graphviz, but `dot` is not on PATH; install the package "
                      "graphviz");
    const auto [succeeded, document, errors] = capture({*program, "-Tsvg"}, dot_text);
    const size_t start = document.find("<svg");
    if (!succeeded || start == std::string::npos)
        throw Failure("Graphviz (" + printable(*program) + ") could not draw the graph" +
                      (errors.empty() ? "" : ": " + printable(errors.substr(0, 300))));
    return document.substr(start);
}

} // namespace ferry
