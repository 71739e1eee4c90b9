/* Another process changes a path at the very moment at which the server looks it up. */
#include "files/page.h"
#include "support/clock.h"
#include "support/race.h"

#include <stdio.h>
#include <sys/fsuid.h>

#define ROUNDS_PER_FRESH_START 50
#define LOOKS_PER_ROUND 6

/* So many changes would make Ferry stop keeping files. An identity call clears its account. */
static void keep_ferry_trying(int round) {
    if (round % ROUNDS_PER_FRESH_START == 0)
        setfsuid(geteuid());
}

static void have_peer_act(void) {
    announce();
    race_await();
}

/* A watch that landed on the file which was swapped out would miss the replacement. */
static void look_during_swaps(struct stage *stage) {
    (void)stage;
    write_text("twin", "old");
    write_text(PAGE, "old");
    warm_up_page(PAGE, "old");
    race_start(SERVER);
    for (int round = 0; race_goes_on(); round++) {
        keep_ferry_trying(round);
        have_peer_act();
        /* Watches on the way to the page are set now, so that only its own is left. */
        for (int look = 0; look < LOOKS_PER_ROUND; look++)
            expect_page("missing", NULL);
        announce();
        race_stagger();
        MUST(close(open_page()));
        race_await();
        for (int look = 0; look < LOOKS_PER_ROUND; look++)
            MUST(close(open_page()));
        have_peer_act();
        int file = open_page();
        expect_text_and_end(file, "new");
        MUST(close(file));
    }
}

static void swap_then_replace(struct stage *stage) {
    (void)stage;
    race_start(PEER);
    while (race_await()) {
        replace_page(PAGE, "old");
        announce();
        race_await();
        race_stagger();
        MUST(renameat2(AT_FDCWD, PAGE, AT_FDCWD, "twin", RENAME_EXCHANGE));
        announce();
        race_await();
        replace_page(PAGE, "new");
        announce();
    }
}

SCENARIO(renamed_while_watch_is_set, look_during_swaps, swap_then_replace)

/* A new file can be seen a moment before its event is queued. */
static void open_once_seen(struct stage *stage) {
    (void)stage;
    warm_up_page(PAGE, NULL);
    race_start(SERVER);
    for (int round = 0; race_goes_on(); round++) {
        keep_ferry_trying(round);
        for (int look = 0; look < LOOKS_PER_ROUND; look++)
            CHECK_FAILS(open(PAGE, O_RDONLY), ENOENT);
        announce();
        COMPUTE_UNTIL(access(PAGE, F_OK) == 0);
        MUST(close(open_page()));
        race_await();
        MUST(unlink(PAGE));
    }
}

static void create_on_cue(struct stage *stage) {
    (void)stage;
    race_start(PEER);
    while (race_await()) {
        write_text(PAGE, "");
        announce();
    }
}

SCENARIO(opened_while_being_created, open_once_seen, create_on_cue)
