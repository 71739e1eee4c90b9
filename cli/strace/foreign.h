// Names the files that people give in place of a profile or a log.
#pragma once

#include "strace/scan.h"

#include <string>

namespace ferry::strace {

// Each takes the start of a file, and gives words that follow the file's name.

// For a file that need not be read any further.
std::optional<std::string> foreign_format(Text start);

// For a file in which no call was found.
std::string why_no_calls(Text start);

} // namespace ferry::strace
