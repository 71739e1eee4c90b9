// `ferry doctor`
#pragma once

#include <string>
#include <vector>

namespace ferry {

// Of this host, or else of these systemd units. Throws, after the findings, if Ferry can do
// nothing in one of them.
void print_diagnosis(const std::vector<std::string> &units);

} // namespace ferry
