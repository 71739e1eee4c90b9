// The settings of a systemd unit that keep Ferry off, or hold it back.
#pragma once

#include "doctor/finding.h"
#include "doctor/unit.h"

namespace ferry {

Findings examine_unit(const Unit &unit);

} // namespace ferry
