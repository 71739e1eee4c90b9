#include "base/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace ferry {

std::string read_file(const std::string &path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> pieces;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (end > start)
            pieces.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

std::string printable(std::string_view text) {
    std::string result;
    for (const char byte : text) {
        if (byte >= ' ' && byte <= '~')
            result += byte;
        else
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
    return result;
}

} // namespace ferry
