// The counts of a host in Prometheus's text format.
#pragma once

#include "live/survey.h"

namespace ferry {

void print_prometheus(const HostSurvey &host);

} // namespace ferry
