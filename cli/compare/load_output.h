// Reads the work done, and the errors seen, from a load tool's output.
#pragma once

#include <string>
#include <vector>

namespace ferry {

struct LoadResult {
    double work = 0;
    std::string unit;                // singular; empty if the output gave no amount of work
    std::vector<std::string> errors; // the lines that report some
};

// Throws if `--work` was given something that is not a regular expression.
void check_work_pattern(const std::string &pattern);

// Amounts add up, because a load may run several tools or tests.
LoadResult read_load_output(const std::string &output, const std::string &load_command,
                            const std::string &work_pattern);

} // namespace ferry
