// Names the sites of a profile.
#pragma once

#include "profile/profile.h"

#include <set>

namespace ferry {

// Leaves out the modules in `changed`, whose files are no longer those that ran.
void add_symbols(Profile &profile, const std::set<std::string> &changed);

} // namespace ferry
