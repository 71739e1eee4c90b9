#include "support/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void check_failed(const char *file, int line, const char *format, ...) {
    int error = errno;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s:%d: %s (errno: %s)\n", program_invocation_short_name, file, line,
            message, strerror(error));
    fflush(NULL);
    _exit(1);
}

void check_equal(const char *file, int line, const char *text, long actual, long expected) {
    if (actual != expected)
        check_failed(file, line, "%s is %ld, not %ld", text, actual, expected);
}

void check_between(const char *file, int line, const char *text, long actual, long low, long high) {
    if (actual < low || actual > high)
        check_failed(file, line, "%s is %ld, not from %ld to %ld", text, actual, low, high);
}

void check_error(const char *file, int line, const char *text, long result, int error) {
    if (result != -1 || errno != error)
        check_failed(file, line, "%s gave %ld, not %s", text, result, strerrorname_np(error));
}
