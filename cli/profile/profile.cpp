#include "profile/profile.h"

#include <array>

namespace ferry {

Weight &Weight::operator+=(const Weight &other) {
    calls += other.calls;
    ns += other.ns;
    waits += other.waits;
    wait_ns += other.wait_ns;
    bytes += other.bytes;
    // Unsigned, because a damaged profile may overflow it.
    saved = static_cast<int64_t>(static_cast<uint64_t>(saved) + static_cast<uint64_t>(other.saved));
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
