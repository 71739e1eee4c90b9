#include "strace/load.h"

#include "base/failure.h"
#include "base/strings.h"
#include "profile/format.h"

#include <fstream>

namespace ferry {

Profile load_profile(const std::vector<std::string> &paths) {
    std::ifstream input(paths.at(0));
    if (!input)
        throw system_failure("cannot read " + printable(paths[0]));
    return read_profile(input);
}

} // namespace ferry
