#include "cc/folders.h"

#include "base/capture.h"
#include "base/strings.h"

#include <algorithm>

namespace ferry {
namespace {

constexpr const char *loader = "/lib64/ld-linux-x86-64.so.2";
constexpr const char *library = "libferry.so.0";

bool is_system_prefix() {
    return own_prefix() == "/usr" || own_prefix() == "/usr/local";
}

// That depends on the distribution, on whether ldconfig has run, and on other copies of Ferry.
bool loader_finds_library() {
    const Captured listed =
        capture({loader, "--library-path", "", "--preload", library, "--list", "/bin/sh"});
    return std::ranges::any_of(split(listed.output, " \t\n"), [](const std::string &word) {
        std::error_code no_file;
        return word.starts_with('/') &&
               std::filesystem::equivalent(word, own_prefix() / "lib" / library, no_file);
    });
}

} // namespace

Command include_options() {
    return is_system_prefix() ? Command{} : Command{"-I" + (own_prefix() / "include").native()};
}

// LLD does not look in /usr/local/lib.
Command library_options() {
    return own_prefix() == "/usr" ? Command{} : Command{"-L" + (own_prefix() / "lib").native()};
}

Command rpath_options() {
    if (is_system_prefix() && loader_finds_library())
        return {};
    // Unlike -Wl, -Xlinker leaves commas in the path alone.
    return {"-Xlinker", "-rpath=" + (own_prefix() / "lib").native()};
}

} // namespace ferry
