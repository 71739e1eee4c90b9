/* Threads that look one file up, while its versions change and other descriptors come and go. */
#include "support/threads.h"
#include "files/page.h"
#include "support/clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#define READERS 4
#define VERSIONS 100
#define VERSION_SIZE 8
#define MOST_NUMBERS 64

static atomic_int published;
static atomic_long looks;
static atomic_bool taken[MOST_NUMBERS];

static int claim(int number) {
    CHECK_BETWEEN(number, 0, MOST_NUMBERS - 1);
    CHECK(!atomic_exchange(&taken[number], true));
    return number;
}

static void release(int number) {
    taken[number] = false;
    MUST(close(number));
}

static void look_at_version(void) {
    int oldest_allowed = published;
    char text[VERSION_SIZE + 1] = "";
    int file = claim(open(PAGE, O_RDONLY));
    read_exactly(file, text, 1);
    /* Half of the descriptors must become real on the way. */
    if (looks++ % 2)
        CHECK_EQUAL(fcntl(file, F_GETFD), 0);
    read_exactly(file, text + 1, VERSION_SIZE - 1);
    expect_end(file);
    CHECK_BETWEEN(strtol(text, NULL, 10), oldest_allowed, VERSIONS);
    char *mapped = mmap(NULL, VERSION_SIZE, PROT_READ, MAP_SHARED, file, 0);
    release(file);
    CHECK(mapped != MAP_FAILED);
    CHECK_EQUAL(strtol(mapped, NULL, 10), strtol(text, NULL, 10));
    MUST(munmap(mapped, VERSION_SIZE));
}

static void *look_until_last_version(void *unused) {
    while (published < VERSIONS) {
        look_at_version();
        int counter = claim(eventfd(7, 0));
        eventfd_t value = 0;
        MUST(eventfd_read(counter, &value));
        CHECK_EQUAL(value, 7);
        release(counter);
    }
    return unused;
}

static void publish(int version) {
    replace_page(PAGE, FORMAT("%0*d", VERSION_SIZE, version));
    published = version;
}

SOLO_SCENARIO(threads_see_every_version) {
    pthread_t readers[READERS];
    publish(0);
    warm_up_page(PAGE, read_text(PAGE).bytes);
    for (int i = 0; i < READERS; i++)
        readers[i] = start_thread(look_until_last_version, NULL);
    for (int version = 1; version <= VERSIONS; version++) {
        SLEEP_UNTIL(looks > (long)version * WARM_UP_LOOKS);
        publish(version);
    }
    for (int i = 0; i < READERS; i++)
        join_thread(readers[i]);
}

static void *read_on_and_close(void *file) {
    expect_text_and_end(*(int *)file, "23456789");
    MUST(close(*(int *)file));
    return NULL;
}

SOLO_SCENARIO(thread_takes_over_a_descriptor) {
    create_warm_page();
    int file = open_page();
    expect_text(file, "01");
    join_thread(start_thread(read_on_and_close, &file));
    CHECK_EQUAL(open_page(), file);
    expect_text_and_end(file, PAGE_TEXT);
}

static void *move_alone(void *unused) {
    MUST(unshare(CLONE_FS));
    MUST(chdir("folder"));
    warm_up_page(PAGE, "inner");
    return unused;
}

SOLO_SCENARIO(thread_has_its_own_folder) {
    MUST(mkdir("folder", 0755));
    write_text("folder/" PAGE, "inner");
    create_warm_page();
    join_thread(start_thread(move_alone, NULL));
    expect_page(PAGE, PAGE_TEXT);
}
