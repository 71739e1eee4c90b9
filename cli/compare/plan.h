// What the user asked `ferry compare` to do.
#pragma once

#include "run/launch.h"

#include <string>

namespace ferry {

struct Plan {
    Command server;
    std::string load;
    std::string ready;        // empty: wait until the server listens
    std::string work_pattern; // empty: recognise the load tool
    int pairs = 6;
    double warmup_seconds = 1;
    double timeout_seconds = 30;
};

} // namespace ferry
