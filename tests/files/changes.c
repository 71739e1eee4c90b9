/*
 * The server reports what it sees of a site. The peer changes the site, and must see the same.
 *
 * The peer's script is shell commands, each run in the site's folder. An empty word starts a new
 * site, and the command after it builds that site.
 */
#include "files/namespaces.h"
#include "files/page.h"
#include "files/view.h"
#include "support/clock.h"

#include <stdlib.h>
#include <string.h>

/* Without inotify, Ferry keeps no file that is younger than a tick of the clock. */
#define SETTLING_MS 30

enum task { LOOK, WARM_UP, STOP_AT_CHECKPOINT, FINISH };

struct request {
    enum task task;
    int site;
};

static const char *const names[] = {
    "folder/page",           "folder/link",    "folder/dangling", "current/page",
    "folder/../folder/page", "folder/missing", "absent/page",     "folder",
};

/* Of each name by a relative path, then of each by an absolute one. */
struct views {
    struct text of[2 * COUNT_OF(names)];
};

static void look_at_site(int site, struct views *views) {
    static struct text folder;
    CHECK(*folder.bytes || getcwd(folder.bytes, sizeof folder.bytes));
    for (int i = 0; i < COUNT_OF(names); i++) {
        views->of[i] = view_of(FORMAT("site%d/%s", site, names[i]));
        views->of[COUNT_OF(names) + i] =
            view_of(FORMAT("%s/site%d/%s", folder.bytes, site, names[i]));
    }
}

static void report_on_sites(struct stage *stage) {
    static struct views views;
    for (struct request request = {LOOK, 0}; request.task != FINISH;) {
        read_exactly(stage->connection, &request, sizeof request);
        if (request.task == STOP_AT_CHECKPOINT)
            checkpoint();
        int looks = request.task == WARM_UP ? WARM_UP_LOOKS / 4 : request.task == LOOK;
        while (looks-- > 0)
            look_at_site(request.site, &views);
        CHECK_EQUAL(write(stage->connection, &views, sizeof views), sizeof views);
    }
}

static const struct views *ask(const struct stage *stage, enum task task, int site) {
    static struct views answer;
    struct request request = {task, site};
    CHECK_EQUAL(write(stage->connection, &request, sizeof request), sizeof request);
    read_exactly(stage->connection, &answer, sizeof answer);
    return &answer;
}

static int first_difference(const struct views *some, const struct views *others) {
    for (int i = 0; i < COUNT_OF(some->of); i++) {
        if (strcmp(some->of[i].bytes, others->of[i].bytes) != 0)
            return i;
    }
    return -1;
}

static void expect_truth(const struct views *seen, const struct views *truth, const char *command) {
    int i = first_difference(seen, truth);
    if (i >= 0)
        FAIL("after `%s` the server sees the %s %s as\n%sand not as\n%s", command,
             i < COUNT_OF(names) ? "relative" : "absolute", names[i % COUNT_OF(names)],
             seen->of[i].bytes, truth->of[i].bytes);
}

static void run_in_site(int site, const char *command) {
    if (system(FORMAT("set -e; mkdir -p site%d; cd site%d; %s", site, site, command)) != 0)
        FAIL("`%s` failed", command);
}

/* The warm-up is a stretch of its own, so that the counters show it. */
static void start_site(const struct stage *stage, int site, const char *command) {
    run_in_site(site, command);
    pause_ms(SETTLING_MS);
    ask(stage, STOP_AT_CHECKPOINT, site);
    ask(stage, WARM_UP, site);
    ask(stage, STOP_AT_CHECKPOINT, site);
}

static void change_site(const struct stage *stage, int site, const char *command) {
    static struct views before;
    static struct views after;
    look_at_site(site, &before);
    expect_truth(ask(stage, WARM_UP, site), &before, "no change");
    run_in_site(site, command);
    look_at_site(site, &after);
    if (first_difference(&before, &after) < 0)
        FAIL("`%s` changed nothing", command);
    expect_truth(ask(stage, LOOK, site), &after, command);
    expect_truth(ask(stage, WARM_UP, site), &after, command);
}

static void follow_script(struct stage *stage) {
    if (stage->variant)
        join_server_namespaces();
    int site = 0;
    for (char **word = stage->script; *word; word++) {
        if (**word)
            change_site(stage, site, *word);
        else
            start_site(stage, ++site, *++word);
    }
    ask(stage, FINISH, site);
}

SCENARIO(changes, report_on_sites, follow_script)
SCENARIO(changes_in_namespaces, report_on_sites, follow_script, .variant = true)
