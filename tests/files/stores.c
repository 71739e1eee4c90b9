/* Changes that inotify does not report as writes. */
#include "files/page.h"
#include "files/view.h"
#include "support/board.h"

#include <string.h>
#include <sys/mman.h>

#define STORED_TEXT "9876543210"
#define LONG_AGO 1000000

enum mapping_time { MAPPED_EARLY, MAPPED_LATE };

static void backdate_page(void) {
    MUST(utimensat(AT_FDCWD, PAGE, (struct timespec[]){{LONG_AGO, 0}, {LONG_AGO, 0}}, 0));
}

static char *map_page_for_writing(void) {
    int file = MUST(open(PAGE, O_RDWR));
    char *bytes = mmap(NULL, strlen(PAGE_TEXT), PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(bytes != MAP_FAILED);
    MUST(close(file));
    return bytes;
}

static void warm_up_around_store(int connection) {
    await_announcement();
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        expect_page(PAGE, PAGE_TEXT);
        view_of(PAGE);
        serve_page(connection);
    }
    announce();
    compute_until_announcement();
}

static void look_at_stored_bytes(struct stage *stage) {
    warm_up_around_store(stage->connection);
    serve_page(stage->connection);
    expect_page(PAGE, STORED_TEXT);
    CHECK(strstr(view_of(PAGE).bytes, STORED_TEXT));
}

/* Some file systems date a store when it faults and others later, so the peer says which. */
static void look_at_time_of_store(struct stage *stage) {
    struct stat status;
    warm_up_around_store(stage->connection);
    MUST(stat(PAGE, &status));
    CHECK_EQUAL(status.st_mtime, board->value);
    serve_page(stage->connection);
}

static void store_through_mapping(struct stage *stage) {
    write_text(PAGE, PAGE_TEXT);
    char *bytes = stage->variant == MAPPED_EARLY ? map_page_for_writing() : NULL;
    backdate_page();
    announce();
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        request_page(stage->connection, PAGE_TEXT);
    await_announcement();
    memcpy(bytes ? bytes : map_page_for_writing(), STORED_TEXT, sizeof STORED_TEXT - 1);
    struct stat status;
    MUST(stat(PAGE, &status));
    board->value = status.st_mtime;
    announce();
    request_page(stage->connection, STORED_TEXT);
}

SCENARIO(bytes_stored_in_early_mapping, look_at_stored_bytes, store_through_mapping,
         .variant = MAPPED_EARLY)
SCENARIO(bytes_stored_in_late_mapping, look_at_stored_bytes, store_through_mapping,
         .variant = MAPPED_LATE)
SCENARIO(time_of_store_in_early_mapping, look_at_time_of_store, store_through_mapping,
         .variant = MAPPED_EARLY)
SCENARIO(time_of_store_in_late_mapping, look_at_time_of_store, store_through_mapping,
         .variant = MAPPED_LATE)

SOLO_SCENARIO(access_time_set) {
    struct stat status;
    create_warm_page();
    MUST(utimensat(AT_FDCWD, PAGE, (struct timespec[]){{LONG_AGO, 0}, {0, UTIME_OMIT}}, 0));
    MUST(stat(PAGE, &status));
    CHECK_EQUAL(status.st_atime, LONG_AGO);
}
