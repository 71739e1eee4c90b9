#include "run/options.h"

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/strings.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

namespace ferry {
namespace {

// Absolute, because servers change their directory.
std::string prepare_log(const std::string &path) {
    const Descriptor log(
        open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666));
    if (!log.valid())
        throw system_failure("cannot open the log " + printable(path));
    return std::filesystem::absolute(path);
}

} // namespace

void export_options(const RunOptions &options) {
    settings parsed{};
    for (size_t i = 0; i < option_specs.size(); i++) {
        const OptionSpec &spec = option_specs[i];
        const auto &option = options[i];
        const char *value = option ? option->c_str() : std::getenv(spec.variable);
        if (!value)
            continue;
        if (const char *expected = settings_parse(&parsed, static_cast<setting>(i), value))
            throw Failure(fmt::format("{} is '{}', but must be {}",
                                      option ? spec.name : spec.variable, printable(value),
                                      expected),
                          Status::usage);
        if (option)
            setenv(spec.variable, value, 1);
    }
    const char *cores = std::getenv(setting_variables[SETTING_syscall_cores]);
    if (cores && *cores && !cores_exist(&parsed.syscall_cores))
        throw Failure(
            fmt::format("--syscall-cores is '{}', but not all of those cores can be used here",
                        printable(cores)),
            Status::usage);
    if (parsed.log)
        setenv(setting_variables[SETTING_log], prepare_log(parsed.log).c_str(), 1);
}

} // namespace ferry
