#include "run/preload.h"

#include "base/failure.h"
#include "base/programs.h"
#include "base/strings.h"
#include "control/control.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

namespace ferry {
namespace {

constexpr const char *variable = "LD_PRELOAD";
constexpr const char *separators = " :"; // the loader has no way to escape them

std::string current_preload() {
    const char *value = std::getenv(variable);
    return value ? value : "";
}

bool is_ferry(const std::string &entry) {
    return std::filesystem::path(entry).filename() == FERRY_PRELOAD_NAME;
}

} // namespace

std::filesystem::path preload_library() {
    const auto prefix = own_prefix();
    auto library = prefix / "lib" / FERRY_PRELOAD_NAME;
    if (access(library.c_str(), R_OK) != 0)
        throw system_failure("cannot read Ferry's library " + printable(library.native()));
    if (library.native().find_first_of(separators) != std::string::npos)
        throw Failure(fmt::format("LD_PRELOAD cannot name a path with a space or a colon; move "
                                  "'{}' to a path without them",
                                  printable(prefix.native())));
    return library;
}

void add_preload() {
    const std::string library = preload_library();
    remove_preload();
    const std::string others = current_preload();
    setenv(variable, (others.empty() ? library : others + ":" + library).c_str(), 1);
}

void remove_preload() {
    auto entries = split(current_preload(), separators);
    if (std::erase_if(entries, is_ferry) == 0)
        return;
    if (entries.empty())
        unsetenv(variable);
    else
        setenv(variable, fmt::to_string(fmt::join(entries, ":")).c_str(), 1);
}

} // namespace ferry
