#include "files/view.h"

#include "support/check.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOWN_BYTES 64

static struct text failure(void) {
    struct text text;
    format_into(&text, "%s", strerrorname_np(errno));
    return text;
}

/* Without the access time, which looking changes. */
static struct text status_text(int result, const struct stat *status) {
    if (result < 0)
        return failure();
    struct text text;
    format_into(&text,
                "file %lx:%lu, mode %o, %lu links, owner %u:%u, %ld bytes, "
                "modified %ld.%09ld, changed %ld.%09ld",
                status->st_dev, status->st_ino, status->st_mode, status->st_nlink, status->st_uid,
                status->st_gid, status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
    return text;
}

static struct text contents_text(int file, const struct stat *status) {
    char bytes[SHOWN_BYTES];
    ssize_t got = read(file, bytes, sizeof bytes);
    if (got < 0)
        return failure();
    if (got > 0) {
        const char *mapped = mmap(NULL, status->st_size, PROT_READ, MAP_SHARED, file, 0);
        CHECK(mapped != MAP_FAILED);
        CHECK_EQUAL(memcmp(mapped, bytes, got), 0);
        MUST(munmap((void *)mapped, status->st_size));
    }
    struct text text;
    format_into(&text, "\"%.*s\"", (int)got, bytes);
    return text;
}

static struct text opened_text(const char *path, int flags) {
    int file = open(path, flags);
    if (file < 0)
        return failure();
    struct stat status;
    struct text text = status_text(MUST(fstat(file, &status)), &status);
    struct text whole;
    format_into(&whole, "%s: %s", text.bytes, contents_text(file, &status).bytes);
    MUST(close(file));
    return whole;
}

struct text view_of(const char *path) {
    struct stat status;
    struct text followed = status_text(stat(path, &status), &status);
    struct text unfollowed = status_text(lstat(path, &status), &status);
    struct text opened = opened_text(path, O_RDONLY | O_NONBLOCK);
    struct text opened_unfollowed = opened_text(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    struct text view;
    format_into(&view, "stat: %s\nlstat: %s\nopen: %s\nopen with O_NOFOLLOW: %s\n", followed.bytes,
                unfollowed.bytes, opened.bytes, opened_unfollowed.bytes);
    return view;
}
