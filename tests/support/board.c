#include "support/board.h"

#include "support/clock.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct board *board;
static enum side own_side;

void *map_shared(const char *name, size_t size) {
    int file = MUST(open(name, O_RDWR | O_CREAT, 0666));
    MUST(ftruncate(file, (off_t)size));
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(memory != MAP_FAILED);
    MUST(close(file));
    return memory;
}

void board_open(enum side side) {
    own_side = side;
    board = map_shared("board", sizeof *board);
}

void announce(void) {
    board->announced[own_side]++;
}

bool take_announcement(void) {
    if (board->heard[own_side] == board->announced[own_side == SERVER ? PEER : SERVER])
        return false;
    board->heard[own_side]++;
    return true;
}

void await_announcement(void) {
    SLEEP_UNTIL(take_announcement());
}

void compute_until_announcement(void) {
    COMPUTE_UNTIL(take_announcement());
}
