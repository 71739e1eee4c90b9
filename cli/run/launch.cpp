#include "run/launch.h"

#include "base/failure.h"
#include "base/strings.h"
#include "control/host.h"
#include "control/program.h"
#include "run/preload.h"

#include <fcntl.h>

namespace ferry {
namespace {

// These programs come to no harm from the variable, and their children may gain.
bool tolerates_preload(reason obstacle) {
    return obstacle == REASON_none || obstacle == REASON_static_binary ||
           obstacle == REASON_go_binary || obstacle == REASON_privileged;
}

reason obstacle_to(const std::string &program) {
    // The filter comes first: it might kill this process for trying to rewrite code.
    if (!host_filter_allows_ferry())
        return REASON_inherited_filter;
    if (!host_allows_rewriting())
        return REASON_write_execute_denied;
    return program_obstacle(AT_FDCWD, program.c_str());
}

} // namespace

reason command_obstacle(const Command &command) {
    return obstacle_to(find_program(command.front()));
}

std::string native_notice(const std::string &name, reason obstacle) {
    return printable(name) + " runs natively because " + reason_explanation(obstacle);
}

void exec_natively(const Command &command) {
    remove_preload();
    exec(find_program(command.front()), command);
}

void exec_with_ferry(const Command &command) {
    const std::string program = find_program(command.front());
    const reason obstacle = obstacle_to(program);
    if (tolerates_preload(obstacle))
        add_preload();
    else
        remove_preload();
    if (obstacle != REASON_none)
        complain(native_notice(command.front(), obstacle));
    exec(program, command);
}

} // namespace ferry
