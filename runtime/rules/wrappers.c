#include "rules/wrappers.h"

#include "base/sys.h"
#include "base/text.h"

bool module_is_wrapper(const char *path) {
    static const char *const names[] = {
        "libc.so",  "libc-2.",    "libpthread", "ld-linux",  "ld-2.",
        "ld-musl-", "libstdc++.", "libc++.",    "libferry.", "libferry-",
    };
    for (const char *rest = path; rest; rest = text_find(rest, "/"))
        path = rest;
    for (size_t i = 0; i < LENGTH(names); i++)
        if (text_after(path, names[i]))
            return true;
    return false;
}
