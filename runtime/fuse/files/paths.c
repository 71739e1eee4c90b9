#include "fuse/files/paths.h"

#include "base/text.h"
#include "control/file_systems.h"
#include "fuse/files/notifier.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>

/* Removing or replacing a file changes its count of links, which is an attribute. */
#define PATH_EVENTS                                                                       \
    (IN_DONT_FOLLOW | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF | IN_CREATE | IN_DELETE | \
     IN_MOVED_FROM | IN_MOVED_TO)
#define MOST_DIRECTORIES 2048
#define MOST_LINKS 8
#define NAME_BITS 65536

/* A regular file has a watch of its own, whose events drop its entry. Whatever else changes, a
 * directory, a link or a name that was missing, is rare enough to drop everything. */
static int directories[MOST_DIRECTORIES];
static unsigned directory_count;
static uint64_t names[NAME_BITS / 64]; /* a hash set of the (directory, name) pairs that matter */

/* Some directories ignore case, so only lower-case ASCII goes into the hash. */
static unsigned name_bit(int directory, const char *name) {
    uint32_t hash = directory;
    for (; *name; name++)
        if (*name > 0)
            hash = (hash ^ (*name | 0x20)) * 0x01000193;
    return (hash ^ hash >> 16) % NAME_BITS;
}

static void depend_on_name(int directory, const char *name) {
    unsigned bit = name_bit(directory, name);
    names[bit / 64] |= UINT64_C(1) << bit % 64;
}

static bool is_directory(int watch) {
    for (unsigned i = 0; i < directory_count; i++)
        if (directories[i] == watch)
            return true;
    return false;
}

void paths_forget_all(void) {
    cache_drop_all();
    if (!directory_count)
        return;
    while (directory_count)
        notifier_unwatch(directories[--directory_count]);
    arch_fill(names, 0, sizeof names);
}

static bool affects_paths(const struct inotify_event *event) {
    if (!event || (event->mask & IN_Q_OVERFLOW))
        return true;
    if (!event->len)
        return !cache_drop_watchers(event->wd) && is_directory(event->wd);
    unsigned bit = name_bit(event->wd, event->name);
    return names[bit / 64] >> bit % 64 & 1;
}

static void take_event(const struct inotify_event *event) {
    unsigned before = files_in_cache;
    if (affects_paths(event))
        paths_forget_all();
    COUNT_MANY(files_invalidated, before - files_in_cache);
    /* Busy neighbours cost time too. */
    files_credit -= event && event->len ? 2 : 0;
}

void paths_catch_up(void) {
    if (!notifier_is_quiet())
        notifier_collect(take_event);
}

bool paths_is_local(int fd) {
    struct statfs system = {0};
    return !SYS(fstatfs, fd, &system) && file_system_is_local(system.f_type);
}

/* Events miss what changes under an overlay, and a snapshot that is rolled back. */
static bool can_be_watched(const char *path) {
    struct statfs system = {0};
    return !SYS(statfs, path, &system) && file_system_is_local(system.f_type) &&
           system.f_type != OVERLAYFS_SUPER_MAGIC && system.f_type != ZFS_MAGIC;
}

enum found { FOUND_DIRECTORY, FOUND_FILE, FOUND_LINK, FOUND_NOTHING, FOUND_UNWATCHABLE };

/* A place on the way along a path. */
struct place {
    int watch;
    uint64_t device;
};

static bool remember_directory(const struct lookup *lookup, const struct place *place) {
    if (!is_directory(place->watch)) {
        if (directory_count == MOST_DIRECTORIES)
            return false;
        directories[directory_count++] = place->watch;
    }
    struct file *entry = lookup ? cache_add(lookup) : NULL;
    if (entry) {
        entry->directory_watch = place->watch;
        entry->identity.device = place->device;
    }
    return true;
}

/* The kernel finds the file first and watches it then, and a rename may come in between. For a
 * directory its parent's watch tells of that. */
static bool is_still_watched(const char *path, int watch) {
    int again = notifier_watch(path, PATH_EVENTS);
    if (again >= 0 && again != watch)
        notifier_unwatch(again);
    return again == watch;
}

/* Moves `place` on to `path`, whose directories are watched already. */
static enum found step_to(const char *path, struct place *place) {
    static struct lookup lookup;
    bool fits = lookup_make(&lookup, path, O_DIRECTORY);
    const struct file *known = fits ? cache_find(&lookup) : NULL;
    if (known) {
        *place = (struct place){known->directory_watch, known->identity.device};
        return FOUND_DIRECTORY;
    }
    /* The watch comes first, so that what is seen next cannot change unnoticed. */
    int watch = notifier_watch(path, PATH_EVENTS);
    if (watch < 0)
        return watch == -ENOENT && place->watch ? FOUND_NOTHING : FOUND_UNWATCHABLE;
    struct stat status = {0};
    SYS(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
    if (!S_ISLNK(status.st_mode) && (status.st_dev == place->device || can_be_watched(path))) {
        *place = (struct place){watch, status.st_dev};
        if (S_ISREG(status.st_mode) && is_still_watched(path, watch))
            return FOUND_FILE;
        if (S_ISDIR(status.st_mode) && remember_directory(fits ? &lookup : NULL, place))
            return FOUND_DIRECTORY;
    }
    notifier_unwatch(watch);
    return S_ISLNK(status.st_mode) ? FOUND_LINK : FOUND_UNWATCHABLE;
}

/* The path being walked, with each link so far replaced by its target. */
static char route[1024];

/* Replaces the link at [name, end) in the route, whose `end` holds a NUL in place of `next`. */
static bool follow_link(char *name, char *end, char next) {
    static char tail[sizeof route];
    long length = SYS(readlinkat, AT_FDCWD, route, tail, sizeof tail);
    *end = next;
    if (length <= 0 || (size_t)(name - route + length) + text_length(end) >= sizeof route)
        return false;
    write_text(&(struct writer){tail + length, tail + sizeof tail}, end);
    write_text(&(struct writer){tail[0] == '/' ? route : name, route + sizeof route}, tail);
    return true;
}

static enum found walk(struct place *place) {
    *place = (struct place){0};
    enum found found = step_to(route[0] == '/' ? "/" : ".", place);
    for (char *name = route, *end = NULL; found == FOUND_DIRECTORY; name = end) {
        while (*name == '/')
            name++;
        if (!*name)
            break;
        for (end = name; *end && *end != '/';)
            end++;
        char next = *end;
        *end = '\0';
        int parent = place->watch;
        found = step_to(route, place);
        if (found != FOUND_FILE && found != FOUND_UNWATCHABLE)
            depend_on_name(parent, name);
        if (found == FOUND_LINK)
            return follow_link(name, end, next) ? FOUND_LINK : FOUND_UNWATCHABLE;
        *end = next;
    }
    return found;
}

void paths_watch(struct file *file) {
    struct place place = {0};
    enum found found =
        notifier_open(files_in_cache + directory_count) ? FOUND_LINK : FOUND_UNWATCHABLE;
    write_text(&WRITER(route), file->lookup.path);
    for (int links = 0; found == FOUND_LINK && links <= MOST_LINKS; links++)
        found = walk(&place);
    if (found == FOUND_FILE)
        cache_set_watch(file, place.watch);
    if (found != FOUND_LINK && found != FOUND_UNWATCHABLE)
        file->trust = TRUST_WATCHES;
    else if (!(file->lookup.flags & O_PATH))
        file->trust = TRUST_STAT;
}

bool paths_watch_contents(const struct file *file) {
    char path[32];
    struct writer writer = WRITER(path);
    write_text(&writer, "/proc/self/fd/");
    write_number(&writer, file->fd, 1);
    return cache_watch(file) && notifier_watch(path, IN_MODIFY) == cache_watch(file);
}
