// Numbers for people to read.
#pragma once

#include <cstdint>
#include <string>

namespace ferry {

std::string count_text(uint64_t count);                   // 12,345
std::string count_text(uint64_t count, const char *noun); // 1 call, 2 calls
std::string large_count_text(double count);               // 12.3 M
std::string percent_text(double part, double whole);      // 62%
std::string time_text(double ns);                         // 1.23 ms
std::string bytes_text(double bytes);                     // 20.0 KiB

} // namespace ferry
