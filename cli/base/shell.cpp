#include "base/shell.h"

#include "base/strings.h"

namespace ferry {

std::string posix_word(const std::string &word) {
    constexpr const char *plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    // Zsh expands a leading equals sign.
    if (!word.empty() && word.front() != '=' && word.find_first_not_of(plain) == std::string::npos)
        return word;
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    return quoted + "'";
}

std::string shell_word(const std::string &word) {
    if (printable(word) == word)
        return posix_word(word);
    std::string escaped;
    for (const char letter : word) {
        if (letter == '\'' || letter == '\\')
            escaped += '\\';
        escaped += letter;
    }
    return "$'" + printable(escaped) + "'";
}

std::string shell_line(const std::vector<std::string> &words) {
    std::string line;
    for (const std::string &word : words)
        line += (line.empty() ? "" : " ") + shell_word(word);
    return line;
}

} // namespace ferry
