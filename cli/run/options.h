// The options of `ferry run`, on their way into the environment.
#pragma once

#include "control/settings.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace ferry {

struct OptionSpec {
    std::string name;
    const char *variable;
    const char *argument;
    const char *help; // empty if only the variable exists
};

inline std::string option_name(std::string setting) {
    std::ranges::replace(setting, '_', '-');
    return "--" + setting;
}

// NOLINTNEXTLINE(cert-err58-cpp): it can only fail for lack of memory.
inline const std::array<OptionSpec, SETTING_COUNT> option_specs{{
#define X(option, variable, argument, help) {option_name(#option), variable, argument, help},
    FERRY_SETTINGS(X)
#undef X
}};

using RunOptions = std::array<std::optional<std::string>, SETTING_COUNT>;

// Checks each option, or else its variable, and leaves the value in this process's environment.
void export_options(const RunOptions &options);

} // namespace ferry
