// `ferry compare`
#pragma once

#include "compare/plan.h"

namespace ferry {

void compare(const Plan &plan, bool as_json);

} // namespace ferry
