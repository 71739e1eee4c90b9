// The options of `ferry run`, on their way into the environment.
#pragma once

#include "control/settings.h"

#include <array>
#include <optional>
#include <string>

namespace ferry {

struct OptionSpec {
    const char *name;
    const char *variable;
    const char *argument;
    const char *help; // empty if only the variable exists
};

inline constexpr std::array<OptionSpec, SETTING_COUNT> option_specs{{
#define X(option, variable, argument, help) {"--" #option, variable, argument, help},
    FERRY_SETTINGS(X)
#undef X
}};

using RunOptions = std::array<std::optional<std::string>, SETTING_COUNT>;

// Checks each option, or else its variable, and leaves the value in this process's environment.
void export_options(const RunOptions &options);

} // namespace ferry
