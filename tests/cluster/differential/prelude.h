/* The start of each generated file. Results go into registers, which hinder no cluster. */
#pragma once

#include "program.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MIX(value) (hash = hash * 1000003 + (unsigned long)(value))
#define SEE(call) (result = (call), MIX(result < 0 ? -errno : result))
#define SEND(call) (SEE(call), sent += result > 0 ? result : 0)

static char global[4096];
static long counter;

static long write_all(int fd, const char *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t result = write(fd, bytes + done, size - done);
        if (result < 0 && errno == EINTR)
            continue;
        if (result < 0)
            return done ? (long)done : -1;
        done += result;
    }
    return (long)done;
}

#define RETRYING(call)                                                 \
    static long call##_again(int fd, char *bytes, size_t size) {       \
        ssize_t result;                                                \
        while ((result = call(fd, bytes, size)) < 0 && errno == EINTR) \
            ;                                                          \
        return result;                                                 \
    }
RETRYING(read)
RETRYING(write)

#ifdef __cplusplus
/* Makes an invoke of every call. */
struct Guard {
    ~Guard() {
        escape(nullptr);
    }
};
#endif
