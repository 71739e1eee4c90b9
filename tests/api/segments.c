#include "api/segments.h"

#include "support/board.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW_SIZE 4096

bool is_under_ferry(void) {
    return getenv("FERRY_ENGINE");
}

struct window window_open(const char *name) {
    const char *view = map_shared(name, WINDOW_SIZE);
    return (struct window){MUST(open(name, O_RDWR)), view};
}

void expect_view(const struct window *window, const char *natively, const char *under_ferry) {
    const char *expected = is_under_ferry() ? under_ferry : natively;
    char seen[WINDOW_SIZE];
    memcpy(seen, window->view, sizeof seen); /* reporting a failure runs the segment */
    if (strcmp(seen, expected) != 0)
        FAIL("the file holds \"%s\", not \"%s\"", seen, expected);
}

void expect_recorded_failure(long result, int error) {
    if (is_under_ferry())
        CHECK(result >= 0);
    else
        CHECK_FAILS(result, error);
}

void expect_flush_error(int error) {
    CHECK_EQUAL(ferry_batch_flush(), is_under_ferry() ? -error : 0);
}
