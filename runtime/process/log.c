#include "process/log.h"

#include "base/lock.h"
#include "base/text.h"
#include "process/descriptors.h"
#include "process/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

static struct lock lock;
static int log_fd = -1;
static char line[256];

void log_open(const char *path) {
    log_fd = descriptor_hide(SYS(openat, AT_FDCWD, path,
                                 O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
                                 0666));
}

static void replace(int fd) {
    if (log_fd >= 0)
        descriptor_close_own(log_fd);
    STORE(log_fd, fd);
}

void log_close(void) {
    lock_take(&lock);
    replace(-1);
    lock_release(&lock);
}

void log_forked(void) {
    lock = (struct lock){0};
}

void log_move_from(int fd) {
    lock_take(&lock);
    if (fd == log_fd)
        replace(descriptor_hide_copy(fd, 0));
    lock_release(&lock);
}

/* Writing past the program's limit on file size would send it SIGXFSZ. */
static bool within_size_limit(void) {
    struct rlimit limit = {0};
    struct stat status = {0};
    SYS(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    return limit.rlim_cur == RLIM_INFINITY ||
           (!SYS(newfstatat, log_fd, "", &status, AT_EMPTY_PATH) &&
            status.st_size + sizeof line < limit.rlim_cur);
}

void log_line(const char *text, const char *more) {
    if (LOAD(log_fd) < 0)
        return;
    struct timespec now = {0};
    SYS(clock_gettime, CLOCK_REALTIME, &now);
    lock_take(&lock);
    struct writer writer = WRITER(line);
    write_number(&writer, now.tv_sec, 1);
    write_text(&writer, ".");
    write_number(&writer, now.tv_nsec / MILLISECOND, 3);
    write_text(&writer, " ferry[");
    write_number(&writer, control.pid, 1);
    write_text(&writer, "]: ");
    write_text(&writer, text);
    write_text(&writer, more);
    write_text(&writer, "\n");
    if (within_size_limit())
        SYS(write, log_fd, line, writer.at - line);
    lock_release(&lock);
}

void log_descriptor(int fd, const char *text, long number) {
    char message[96];
    struct writer writer = WRITER(message);
    write_number(&writer, fd, 1);
    write_text(&writer, ": ");
    write_text(&writer, text);
    write_number(&writer, number, 1);
    log_line("descriptor ", message);
}
