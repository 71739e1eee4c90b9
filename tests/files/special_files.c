/* Files that change with no write, or whose opening does something, are never kept. */
#include "files/page.h"

#include <string.h>
#include <sys/prctl.h>

static void look_at_proc(const char *name_file, int look) {
    const char *name = FORMAT("name%d", look);
    MUST(prctl(PR_SET_NAME, name));
    CHECK(strcmp(read_text(name_file).bytes, FORMAT("%s\n", name)) == 0);
}

static void look_at_descriptor_link(void) {
    struct stat status;
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        expect_page("/proc/self/fd/100", NULL);
    MUST(dup2(STDIN_FILENO, 100));
    MUST(stat("/proc/self/fd/100", &status));
    MUST(close(100));
}

static void look_at_devices(void) {
    int device = MUST(open("/dev/zero", O_RDONLY));
    MUST(close(device));
    int reader = MUST(open("fifo", O_RDONLY | O_NONBLOCK));
    MUST(close(reader));
    CHECK_FAILS(open("fifo", O_WRONLY | O_NONBLOCK), ENXIO);
}

/* Only the first stretch may save an open. */
SOLO_SCENARIO(special_files) {
    MUST(symlink("/proc/self/comm", "link"));
    MUST(mkfifo("fifo", 0600));
    create_warm_page();
    checkpoint();
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        look_at_proc("/proc/self/comm", look);
        look_at_proc("link", look);
        CHECK(*read_text("/proc/uptime").bytes);
        CHECK(*read_text("/sys/devices/system/cpu/online").bytes);
        expect_page("/sys/missing", NULL);
        look_at_devices();
    }
    look_at_descriptor_link();
}

/* The file is an ordinary one, but no watch sees the link on the way to it change. */
SOLO_SCENARIO(page_behind_descriptor_link) {
    create_warm_page();
    write_text("other", "other");
    MUST(dup2(open_page(), 100));
    warm_up_page("/proc/self/fd/100", PAGE_TEXT);
    int other = MUST(open("other", O_RDONLY));
    MUST(dup2(other, 100));
    expect_page("/proc/self/fd/100", "other");
}
