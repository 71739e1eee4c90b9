// Commands as a user would type them.
#pragma once

#include <string>
#include <vector>

namespace ferry {

// For any shell. Unprintable bytes stay as they are.
std::string posix_word(const std::string &word);

// Printable: other bytes are written as in $'\x1b', which Bash and Zsh understand.
std::string shell_word(const std::string &word);

std::string shell_line(const std::vector<std::string> &words);

} // namespace ferry
