#include "profile/profile.h"

#include <array>

namespace ferry {

Weight &Weight::operator+=(const Weight &other) {
    calls += other.calls;
    ns += other.ns;
    waits += other.waits;
    wait_ns += other.wait_ns;
    bytes += other.bytes;
    // A damaged profile may overflow these.
    __builtin_add_overflow(saved, other.saved, &saved);
    __builtin_add_overflow(saved_with_threads, other.saved_with_threads, &saved_with_threads);
    borrows += other.borrows;
    same_descriptor += other.same_descriptor;
    for (const auto &[name, count] : other.errors)
        errors[name] += count;
    return *this;
}

#define X(name) #name,
const char *name_of(file_kind kind) {
    return std::array{FERRY_FILE_KINDS(X)}.at(kind);
}

const char *name_of(enum detail detail) {
    return std::array{FERRY_DETAILS(X)}.at(detail);
}
#undef X

} // namespace ferry
