#include "trace/observe.h"

#include "process/process.h"
#include "rules/controls.h"
#include "trace/area.h"

#include <linux/close_range.h>
#include <sys/stat.h>

unsigned followed_descriptors;
struct forecast process_forecast;
struct seen_file *seen_files;
THREAD_LOCAL bool observes_for_child;
static int highest_seen;

static struct seen_file *find(struct forecast *process, int fd) {
    (void)process;
    if (observe_file(fd) && fd > LOAD(highest_seen))
        STORE(highest_seen, fd);
    return observe_file(fd);
}

bool observe_start(void) {
    process_forecast.find = find;
    process_forecast.checks_by_call = process_has_filter || recording->has_no_ring;
    followed_descriptors = area_is_cramped() ? 1 << 12 : 1 << 18;
    seen_files = pages_map(followed_descriptors * sizeof *seen_files);
    return seen_files;
}

void observe_forked(void) {
    process_forecast.serves = process_forecast.threaded = false;
    process_forecast.spare = process_forecast.loans = 0;
    process_forecast.recalls++;
    process_forecast.busy_until = process_forecast.carriers_until = 0;
}

static enum file_kind ask_socket_kind(int fd) {
    int domain = 0;
    int type = 0;
    socklen_t size = sizeof(int);
    SYS(getsockopt, fd, SOL_SOCKET, SO_DOMAIN, &domain, &size);
    SYS(getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &size);
    return socket_kind(domain, type);
}

enum file_kind observe_kind(int fd, const struct observation *fstat) {
    struct stat status = {0};
    bool at = fstat && fstat->number == SYS_newfstatat;
    bool told = fstat && (at || fstat->number == SYS_fstat) && !fstat->result &&
                FETCH(status.st_mode, fstat->arg[1 + at] + offsetof(struct stat, st_mode));
    if (!told && SYS(fstat, fd, &status))
        return FILE_KIND_unknown;
    find(NULL, fd);
    enum file_kind kind = kind_of_mode(status.st_mode);
    return kind == FILE_KIND_socket ? ask_socket_kind(fd) : kind;
}

static __attribute__((noinline)) uint64_t path_hash(const struct observation *seen) {
    struct lookup lookup;
    bool at = lookup_is_at(seen->number);
    bool keepable = lookup_make(&lookup, (const char *)seen->arg[at], 0) &&
                    (!at || (int)seen->arg[0] == AT_FDCWD || lookup.path[0] == '/');
    return keepable ? lookup.hash | 1 : 0;
}

static long int_at(long address) {
    int value = 0;
    FETCH(value, address);
    return value;
}

static void forget_range(unsigned first, unsigned last) {
    for (unsigned fd = first; fd <= SMALLER(last, (unsigned)LOAD(highest_seen)); fd++)
        if (observe_file((int)fd))
            seen_files[fd] = (struct seen_file){0};
}

void observe_memory(struct observation *seen) {
    const long *arg = seen->arg;
    switch (seen->number) {
    case SYS_setsockopt:
    case SYS_epoll_ctl:
        seen->value = arg[3] ? int_at(arg[3]) : 0;
        break;
    case SYS_ioctl:
        seen->value = (unsigned)arg[1] == FIONBIO ? int_at(arg[2]) : 0;
        break;
    case SYS_clone3:
        seen->value = int_at(arg[0]);
        break;
    case SYS_close_range:
        if (!seen->result && !(arg[2] & CLOSE_RANGE_CLOEXEC))
            forget_range(arg[0], arg[1]);
        break;
    case SYS_newfstatat:
        if (arg[3] & AT_EMPTY_PATH)
            break;
        __attribute__((fallthrough));
    default:
        if (process_forecast.serves && (facts_of(seen->number).traits & LOOKS_UP))
            seen->path = path_hash(seen);
    }
}
