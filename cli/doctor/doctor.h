// `ferry doctor`
#pragma once

namespace ferry {

// Throws, after the findings, if Ferry can do nothing on this host.
void print_diagnosis();

} // namespace ferry
