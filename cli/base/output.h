// Writing whole texts.
#pragma once

#include <string>
#include <string_view>

namespace ferry {

// False, with errno set, if it fails.
bool write_all(int descriptor, std::string_view text);

// If this throws, a regular file at `path` is as it was.
void replace_file(const std::string &path, std::string_view text);

} // namespace ferry
