// The report for programs: docs/profiling.md.
#pragma once

#include "report/analysis.h"

namespace ferry {

void print_report_json(const Analysis &analysis);

} // namespace ferry
