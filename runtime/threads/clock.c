#include "threads/clock.h"

#include <dlfcn.h>

/* Not libc's, which a preloaded library may replace. The kernel's uses no vector registers. */
static int (*vdso_clock)(clockid_t, struct timespec *);

bool clock_start(void) {
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    vdso_clock = vdso ? dlvsym(vdso, "__vdso_clock_gettime", "LINUX_2.6") : NULL;
    return vdso_clock;
}

long clock_read(clockid_t clock) {
    struct timespec now;
    vdso_clock(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}
