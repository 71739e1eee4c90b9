/* Assertions that say where and why they failed, and end the process. */
#pragma once

#include <errno.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define FAIL(...) check_failed(__FILE_NAME__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("not true: %s", #condition))
#define CHECK_EQUAL(actual, expected) \
    check_equal(__FILE_NAME__, __LINE__, #actual, (long)(actual), (long)(expected))
#define CHECK_BETWEEN(actual, low, high) \
    check_between(__FILE_NAME__, __LINE__, #actual, (long)(actual), (long)(low), (long)(high))
#define CHECK_FAILS(call, error) check_error(__FILE_NAME__, __LINE__, #call, (long)(call), error)

/* The result of a call that may not fail. */
#define MUST(call)                             \
    ({                                         \
        __typeof__(call) must_result = (call); \
        if (must_result < 0)                   \
            FAIL("%s failed", #call);          \
        must_result;                           \
    })

__attribute__((noreturn, format(printf, 3, 4))) void check_failed(const char *file, int line,
                                                                  const char *format, ...);
void check_equal(const char *file, int line, const char *text, long actual, long expected);
void check_between(const char *file, int line, const char *text, long actual, long low, long high);
void check_error(const char *file, int line, const char *text, long result, int error);
