#include "shapes.h"

#include <new>

RECURS_OR_CALLS(there, here)

FERRY_NO_PROBES static void throw_unless(bool is_spared) {
    if (!is_spared)
        throw 1;
}

SHAPE(throws) {
    while (!DONE) {
        try {
            throw_unless(never);
        } catch (int) {
        }
    }
}

SHAPE(retries_until_nothing_is_thrown) {
    for (;;) {
        try {
            throw_unless(DONE);
            return;
        } catch (int) {
        }
    }
}

// `new` has no use for the budget, but shares a landing pad with a call that has.
SHAPE(throws_from_the_library) {
    while (!DONE) {
        try {
            if (__builtin_expect(never, 0))
                throw_unless(never);
            if (__builtin_expect(never + 1, 0))
                sink = reinterpret_cast<long>(operator new(never - 1));
        } catch (...) {
        }
    }
}

template <int step> APART inline void spin_in_comdat() {
    while (!DONE)
        sink = step;
}

SHAPE(inline_function) {
    spin_in_comdat<1>();
}
