#include "threads/clock.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* Not libc's, which a preloaded library may replace. The kernel's uses no vector registers. */
static int (*vdso_clock)(clockid_t, struct timespec *);

/* Runs outside the gate, in place of the vDSO's, which would make its own call for a CPU clock. */
static int programs_clock(clockid_t clock, struct timespec *time) {
    if (LIKELY(clock >= 0 && clock != CLOCK_THREAD_CPUTIME_ID && clock != CLOCK_PROCESS_CPUTIME_ID))
        return vdso_clock(clock, time);
    return syscall(SYS_clock_gettime, clock, time) ? -errno : 0;
}

/* glibc keeps its pointer to the vDSO's function among the loader's read-only variables. */
static bool redirect_programs_clock(void) {
    void **variables = dlvsym(RTLD_DEFAULT, "_rtld_global_ro", "GLIBC_PRIVATE");
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    if (!variables || !dladdr1(variables, &place, (void **)&symbol, RTLD_DL_SYMENT))
        return false;
    for (size_t i = 0; i < symbol->st_size / sizeof *variables; i++) {
        uintptr_t page = (uintptr_t)&variables[i] & -PAGE_BYTES;
        if (variables[i] != (void *)vdso_clock ||
            SYS(mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE))
            continue;
        variables[i] = (void *)programs_clock;
        SYS(mprotect, page, PAGE_BYTES, PROT_READ);
        return true;
    }
    return false;
}

bool clock_start(void) {
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    vdso_clock = vdso ? dlvsym(vdso, "__vdso_clock_gettime", "LINUX_2.6") : NULL;
    return vdso_clock && redirect_programs_clock();
}

long clock_read(clockid_t clock) {
    struct timespec now;
    vdso_clock(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}
