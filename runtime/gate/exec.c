#include "gate/exec.h"

#include "control/program.h"
#include "fuse/fuse.h"
#include "gate/actions.h"
#include "gate/environment.h"
#include "gate/library.h"
#include "gate/masks.h"
#include "gate/threads.h"
#include "process/process.h"
#include "trace/trace.h"

#include <fcntl.h>
#include <unistd.h>

static enum welcome welcome_in(int directory, const char *path) {
    char first = 0;
    /* A new root, a dropped privilege or a removal may have put the library out of reach. Then not
     * even a static program may pass its name on. */
    bool in_reach = library_is_in_reach();
    if (!FETCH(first, path) || (process_takes_locks && !vforked_actions))
        return in_reach ? WELCOME_INERT : WELCOME_NONE;
    enum reason obstacle = in_reach ? program_obstacle(directory, path) : REASON_out_of_reach;
    if (obstacle && tracing && !SYS(faccessat, directory, path, X_OK))
        trace_note_gap(path, obstacle);
    switch (obstacle) {
    case REASON_none:
        return WELCOME_FULL;
    case REASON_static_binary:
    case REASON_go_binary:
    case REASON_privileged:
        return WELCOME_INERT;
    default:
        return WELCOME_NONE;
    }
}

long exec_call(const struct call *call) {
    if (!vforked_actions)
        fuse_quiesce(QUIESCE_END);
    bool at = call->number == SYS_execveat;
    int directory = at ? (int)call->arg[0] : AT_FDCWD;
    struct call changed = *call;
    long *environment = &changed.arg[at + 2];
    *environment = (long)environment_for((char *const *)*environment,
                                         welcome_in(directory, (const char *)call->arg[at]));
    if (!vforked_actions) {
        counters_release();
        trace_exec_begins();
    }
    /* The new program inherits which signals are blocked and ignored. */
    actions_hand_over_ignored();
    masks_hand_over();
    long result = call_pass(&changed);
    masks_take_over();
    actions_take_back(actions_always_received());
    if (!vforked_actions) {
        counters_claim();
        fuse_resume(QUIESCE_END);
    }
    scratch_free();
    return result;
}
