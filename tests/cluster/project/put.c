#include "put.h"

#include <errno.h>
#include <unistd.h>

int put(int fd, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return -1;
        done += written < 0 ? 0 : written;
    }
    return 0;
}

int copy(int from, int to) {
    char buffer[4096];
    ssize_t size;
    while ((size = read(from, buffer, sizeof buffer)) > 0)
        if (put(to, buffer, size))
            return -1;
    return (int)size;
}
