// The part of a profile that the compiler needs.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace ferry {

// An end of a frequent edge between two calls that could be clustered.
struct HotSite {
    struct Frame {
        std::string function;
        std::string file;
        int64_t line = 0;
    };
    std::string call;
    std::vector<Frame> frames;
};

llvm::Expected<std::vector<HotSite>> read_hot_sites(const std::string &path);

} // namespace ferry
