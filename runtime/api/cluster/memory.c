#include "api/cluster/memory.h"

#include "api/multicall/list.h"
#include "base/sys.h"

#include <sys/auxv.h>

#define SMALLEST_PAGE 4096UL
#define SIGNAL_SET_BYTES 8

uintptr_t ferry_program_start = UINTPTR_MAX;

/* Below it lie null and, if the stack has no limit, the mappings. */
__attribute__((constructor)) static void find_program(void) {
    ferry_program_start = getauxval(AT_PHDR);
}

bool ferry_is_readable(struct good_pages *good, const void *pointer) {
    uintptr_t end = (uintptr_t)pointer | (SMALLEST_PAGE - 1);
    if (end == good->ends[0] || end == good->ends[1])
        return true;
    /* The kernel reads the set before it rejects the -1, and does nothing else. */
    if (KERNEL(SYS_rt_sigprocmask, -1, end + 1 - SIGNAL_SET_BYTES, NULL, SIGNAL_SET_BYTES) !=
        -EINVAL)
        return false;
    good->ends[1] = good->ends[0];
    good->ends[0] = end;
    return true;
}
