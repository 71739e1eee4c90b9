#include "support/sigpipe.h"

#include "support/check.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int arrived;

static void count(int number) {
    arrived += number == SIGPIPE;
}

void catch_sigpipe(void) {
    CHECK(signal(SIGPIPE, count) != SIG_ERR);
}

int take_sigpipes(void) {
    return atomic_exchange(&arrived, 0);
}
