// The report as text, 100 columns wide.
#pragma once

#include "report/analysis.h"

namespace ferry {

std::string terminal_report(const Analysis &analysis);

} // namespace ferry
