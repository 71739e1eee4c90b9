#include "api/async/privilege.h"

#include "base/hash.h"
#include "base/text.h"
#include "calls/calls.h"

#include <linux/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATUS_PATH "/proc/thread-self/status"
#define OUT_OF_THE_WAY 512 /* the least number of a status descriptor, if there is room */
#define MOST_UNCHECKED 4096
#define UNKNOWN 0

THREAD_LOCAL struct identity own_identity;

static bool is_about_privilege(const char *line) {
    return text_after(line, "Uid:") || text_after(line, "Gid:") || text_after(line, "Groups:") ||
           text_after(line, "Cap") || text_after(line, "NoNewPrivs:") ||
           text_after(line, "Seccomp");
}

/* A list of groups can be of any length, so the file is taken in pieces. */
static uint64_t read_identity(int fd, uint64_t *filters) {
    enum { LONGEST_NAME = 16 };
    char text[4096] = {0};
    char line[LONGEST_NAME + 1] = {0};
    size_t column = 0;
    uint64_t identity = UNKNOWN;
    uint64_t digest = 1;
    *filters = 0;
    for (long offset = 0, length = sizeof text; length == sizeof text; offset += length) {
        length = SYS(pread64, fd, text, sizeof text, offset);
        for (long i = 0; i < length; i++) {
            if (text[i] != '\n') {
                line[SMALLER(column, LONGEST_NAME - 1)] = text[i];
                column++;
                digest = digest * 131 + (uint8_t)text[i];
                continue;
            }
            line[SMALLER(column, LONGEST_NAME)] = '\0';
            if (is_about_privilege(line))
                identity = hash_mix(identity, digest);
            if (text_after(line, "Seccomp"))
                *filters = hash_mix(*filters, digest);
            column = 0;
            digest = 1;
        }
    }
    return identity;
}

/* What glibc can change on this thread, at another's request. */
static uint64_t digest_ids(void) {
    uint32_t words[128] = {0};
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    SYS(getresuid, &words[0], &words[1], &words[2]);
    SYS(getresgid, &words[3], &words[4], &words[5]);
    SYS(capget, &header, &words[6]);
    uint64_t digest = 1;
    /* With too many groups to list, it never stays the same. */
    if (SYS(getgroups, LENGTH(words) - 12, &words[12]) < 0)
        digest = arch_cycles();
    for (size_t i = 0; i < LENGTH(words); i++)
        digest = hash_mix(digest, words[i]);
    return digest;
}

/* Every thread has these. Of later ones the status shows only how many there are. */
static uint64_t inherited_filters;

__attribute__((constructor)) static void note_inherited_filters(void) {
    long fd = SYS(openat, AT_FDCWD, STATUS_PATH, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    read_identity((int)fd, &inherited_filters);
    SYS(close, fd);
}

static uint64_t inode_of(int fd) {
    struct stat status = {0};
    SYS(fstat, fd, &status);
    return hash_mix(hash_mix(1, status.st_dev), status.st_ino);
}

/* The program may have closed it, and used the number for something else. */
static bool is_still_open(const struct poster *poster) {
    return poster->status >= 0 && inode_of(poster->status) == poster->status_inode;
}

void privilege_close(struct poster *poster) {
    if (is_still_open(poster))
        SYS(close, poster->status);
    STORE(poster->status, -1);
}

static void open_status(struct poster *poster) {
    long fd = SYS(openat, AT_FDCWD, STATUS_PATH, O_RDONLY | O_CLOEXEC);
    long moved = fd < 0 ? -1 : SYS(fcntl, fd, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (moved >= 0)
        SYS(close, fd);
    STORE(poster->status, (int)LARGER(moved >= 0 ? moved : fd, -1));
    poster->status_inode = inode_of(poster->status);
}

void privilege_read(struct poster *poster) {
    if (!is_still_open(poster))
        open_status(poster);
    uint64_t filters = poster->filters;
    own_identity.status = read_identity(poster->status, &poster->filters);
    /* A new filter may forbid threads, and any other call of Ferry's. */
    poster->runs_own_calls = filters && poster->filters && filters != poster->filters;
    if (poster->runs_own_calls)
        return;
    static uint64_t last_lineage;
    if (!filters)
        STORE(poster->lineage, poster->filters == inherited_filters
                                   ? 0
                                   : __atomic_add_fetch(&last_lineage, 1, __ATOMIC_RELAXED));
    own_identity.lineage = poster->lineage;
    own_identity.ids = digest_ids();
}

/* Once a descriptor is open, only a filter can forbid these. */
static bool needs_no_privilege(const struct ferry_entry *entry) {
    struct call_facts facts = facts_of(entry->number);
    switch (entry->number) {
    case SYS_sendto:
        return !entry->args[4];
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_sendfile:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_lseek:
    case SYS_shutdown:
    case SYS_close:
    case SYS_getpid:
    case SYS_getppid:
        return true;
    default:
        return facts.effect == EFFECT_RECEIVE;
    }
}

static bool is_like_own(uint64_t identity) {
    uint64_t filters = 0;
    uint64_t ids = digest_ids();
    if (identity == own_identity.status && ids == own_identity.ids)
        return true;
    long fd = SYS(openat, AT_FDCWD, STATUS_PATH, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return identity == UNKNOWN && own_identity.status == UNKNOWN;
    own_identity.status = read_identity((int)fd, &filters);
    own_identity.ids = ids;
    SYS(close, fd);
    return identity == own_identity.status;
}

/* One check serves all that is posted by then. */
bool privilege_allows(struct page *page, const struct ferry_entry *entry) {
    struct poster *poster = (struct poster *)page;
    if (UNLIKELY(LOAD(poster->lineage) != own_identity.lineage))
        return false;
    /* A check speaks only for threads like the one that made it. */
    bool is_like_checker = poster->checked_identity == own_identity.status;
    if (is_like_checker && (int)(page->started - poster->checked_through) <= 0)
        return true;
    if (LIKELY(is_like_checker && !page->rested &&
               page->started - poster->checked_through < MOST_UNCHECKED &&
               needs_no_privilege(entry)))
        return true;
    unsigned posted = LOAD(page->posted);
    uint64_t filters = 0;
    if (!is_like_own(read_identity(LOAD(poster->status), &filters)))
        return false;
    poster->checked_through = posted;
    poster->checked_identity = own_identity.status;
    page->rested = false;
    return true;
}
