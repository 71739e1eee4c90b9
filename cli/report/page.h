// The report as one HTML page that needs no other file.
#pragma once

#include "report/analysis.h"

namespace ferry {

std::string html_report(const Analysis &analysis);

} // namespace ferry
