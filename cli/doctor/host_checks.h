// What this host allows.
#pragma once

#include "doctor/finding.h"

namespace ferry {

Findings examine_host();

} // namespace ferry
