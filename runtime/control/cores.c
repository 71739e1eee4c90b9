#include "control/cores.h"

#include "base/sys.h"
#include "base/text.h"

#include <limits.h>
#include <linux/limits.h>

#define MOST_PROCESSORS 8192

static const char *read_in(const char *folder, const char *name, char *text, size_t size) {
    static char path[PATH_MAX];
    struct writer writer = WRITER(path);
    write_text(&writer, folder);
    write_text(&writer, name);
    return read_small_file(path, text, size) > 0 ? text : NULL;
}

/* Rounded up. No quota reads as "max" or "-1". */
static unsigned quota_of(const char *folder) {
    char text[48];
    uint64_t quota = 0;
    uint64_t period = 0;
    if (read_in(folder, "/cpu.max", text, sizeof text)) {
        text_number(text_number(text, &quota) + 1, &period);
    } else if (read_in(folder, "/cpu.cfs_quota_us", text, sizeof text)) {
        text_number(text, &quota);
        if (read_in(folder, "/cpu.cfs_period_us", text, sizeof text))
            text_number(text, &period);
    }
    return quota && period ? (unsigned)SMALLER((quota + period - 1) / period, UINT_MAX) : UINT_MAX;
}

/* The least from the group up to the root of the mount. A container may see only that root. */
static unsigned least_quota(const char *mount, const char *group) {
    static char folder[PATH_MAX];
    struct writer writer = WRITER(folder);
    write_text(&writer, mount);
    const char *root = writer.at;
    for (; *group && *group != '\n'; group++)
        write_bytes(&writer, group, 1);
    unsigned least = UINT_MAX;
    for (char *end = writer.at; end >= root; end--) {
        if (*end && *end != '/')
            continue;
        *end = '\0';
        unsigned quota = quota_of(folder);
        least = SMALLER(least, quota);
    }
    return least;
}

static unsigned cgroup_quota(void) {
    static char groups[4096];
    if (read_small_file("/proc/thread-self/cgroup", groups, sizeof groups) <= 0)
        return UINT_MAX;
    const char *group = text_find(groups, ":cpu,cpuacct:");
    group = group ? group : text_find(groups, ":cpu:");
    if (group)
        return least_quota("/sys/fs/cgroup/cpu", group);
    group = text_find(groups, "0::");
    return group ? least_quota("/sys/fs/cgroup", group) : UINT_MAX;
}

unsigned usable_cores(unsigned most) {
    static uint8_t allowed[MOST_PROCESSORS / 8];
    long size = SYS(sched_getaffinity, 0, sizeof allowed, allowed);
    unsigned count = 0;
    for (long i = 0; i < size * 8; i++)
        count += allowed[i / 8] >> i % 8 & 1;
    unsigned quota = cgroup_quota();
    return LARGER(SMALLER(SMALLER(count, quota), most), 1);
}

static const char *take_core(const char *list, uint64_t *core) {
    const char *rest = text_number(list, core);
    return rest > list && rest - list < 10 && *core < MOST_CORES ? rest : NULL;
}

bool cores_parse(struct cores *cores, const char *list) {
    *cores = (struct cores){0};
    for (;; list++) {
        uint64_t first = 0;
        list = take_core(list, &first);
        uint64_t last = first;
        if (list && *list == '-')
            list = take_core(list + 1, &last);
        if (!list || last < first)
            return false;
        for (; first <= last; first++)
            cores_add(cores, first);
        if (*list != ',')
            return !*list;
    }
}

bool cores_exist(const struct cores *cores) {
    uint8_t before[MOST_PROCESSORS / 8];
    uint64_t granted[MOST_PROCESSORS / 64] = {0};
    long size = SYS(sched_getaffinity, 0, sizeof before, before);
    if (size < 0 || SYS(sched_setaffinity, 0, sizeof *cores, cores))
        return false;
    SYS(sched_getaffinity, 0, sizeof granted, granted);
    SYS(sched_setaffinity, 0, size, before);
    for (size_t i = 0; i < LENGTH(cores->bits); i++)
        if (granted[i] != cores->bits[i])
            return false;
    return true;
}
