// Which files the user means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ferry::strace {

struct File {
    std::string path;
    int tid = 0;       // for one of the files of `strace -ff`
    uint64_t size = 0; // 0 if unknown
};

// Puts the files of `strace -ff` in place of their prefix, and orders them by pid.
std::vector<File> find_files(const std::vector<std::string> &paths);

} // namespace ferry::strace
