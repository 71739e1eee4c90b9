#include "api/multicall/hints.h"

#include "base/sys.h"

/* Few, since the static thread-local storage that dlopen can hand out is scarce. */
#define SLOTS 64
/* In calls. The number may get another file, and a probe this rare costs under 1%. */
#define LIFETIME 512

struct hint {
    uint16_t fewest_calls;
    uint16_t life;
};

static THREAD_LOCAL struct hint hints[SLOTS];

static struct hint *hint_of(enum shortcut shortcut, unsigned fd) {
    return &hints[(fd + shortcut * (SLOTS / SHORTCUT_COUNT)) % SLOTS];
}

bool hint_favours(enum shortcut shortcut, int fd, size_t calls) {
    struct hint *hint = hint_of(shortcut, fd);
    size_t life = hint->life;
    if (!life || calls >= hint->fewest_calls)
        return true;
    hint->life = life - SMALLER(life, calls);
    return false;
}

void hint_set(enum shortcut shortcut, int fd, uint16_t fewest_calls) {
    *hint_of(shortcut, fd) = (struct hint){fewest_calls, LIFETIME};
}
