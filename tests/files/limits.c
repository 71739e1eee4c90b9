/* What Ferry keeps is bounded, and is given back when the program needs it or goes idle. */
#include "files/namespaces.h"
#include "files/page.h"
#include "support/board.h"
#include "support/clock.h"
#include "support/mailbox.h"
#include "support/records.h"

#include <glob.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#define LOOKS_PER_PAGE 5

/* The promise is a second; the rest is for a busy machine. */
#define GIVE_BACK_MS 4000

static void map_once(const char *path) {
    int file = MUST(open(path, O_RDONLY));
    void *mapped = mmap(NULL, strlen(PAGE_TEXT), PROT_READ, MAP_SHARED, file, 0);
    CHECK(mapped != MAP_FAILED);
    MUST(munmap(mapped, strlen(PAGE_TEXT)));
    MUST(close(file));
}

static void warm_up_many_pages(int count) {
    for (int i = 0; i < count; i++)
        write_text(FORMAT("kept%d", i), PAGE_TEXT);
    for (int i = 0; i < count * LOOKS_PER_PAGE; i++) {
        const char *path = FORMAT("kept%d", i / LOOKS_PER_PAGE);
        expect_page(path, PAGE_TEXT);
        map_once(path);
    }
}

enum consumer { SAVED_OPENS, OTHER_OPENS, SOCKETS, LOWERED_LIMIT };

static int take_descriptor(enum consumer consumer) {
    if (consumer == SOCKETS)
        return socket(AF_UNIX, SOCK_STREAM, 0);
    return open(consumer == OTHER_OPENS ? "/dev/null" : PAGE, O_RDONLY);
}

static void use_every_number(struct stage *stage) {
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_NOFILE, &limit));
    int lowest = lowest_free_number();
    warm_up_many_pages(100);
    create_warm_page();
    if (stage->variant == LOWERED_LIMIT) {
        limit.rlim_cur = lowest + 10;
        MUST(setrlimit(RLIMIT_NOFILE, &limit));
    }
    for (int number = lowest; number < (int)limit.rlim_cur; number++)
        CHECK_EQUAL(take_descriptor(stage->variant), number);
    CHECK_FAILS(take_descriptor(stage->variant), EMFILE);
    CHECK_FAILS(open(PAGE, O_RDONLY), EMFILE);
    /* With no number free, saved opens must still work in every way. */
    if (stage->variant == SAVED_OPENS || stage->variant == LOWERED_LIMIT) {
        for (int number = lowest; number < (int)limit.rlim_cur; number++) {
            expect_text(number, "01");
            CHECK_EQUAL(queue_length(number, FIONREAD), strlen(PAGE_TEXT) - 2);
        }
    }
    MUST(close(lowest));
    warm_up_page(PAGE, PAGE_TEXT);
}

SCENARIO(limit_reached_by_saved_opens, use_every_number, stand_by, .variant = SAVED_OPENS)
SCENARIO(limit_reached_by_other_opens, use_every_number, stand_by, .variant = OTHER_OPENS)
SCENARIO(limit_reached_by_sockets, use_every_number, stand_by, .variant = SOCKETS)
SCENARIO(limit_reached_after_lowering, use_every_number, stand_by, .variant = LOWERED_LIMIT)

static void set_limit(int kind, rlim_t soft) {
    struct rlimit limit;
    MUST(getrlimit(kind, &limit));
    limit.rlim_cur = soft;
    MUST(setrlimit(kind, &limit));
}

/* The visitor lowers the limit to 3, as `prlimit` does. Ferry is not told. */
static void keep_using_open_files(struct stage *stage) {
    (void)stage;
    int limit = getdtablesize();
    write_text("other", PAGE_TEXT);
    warm_up_page("other", PAGE_TEXT);
    create_warm_page();
    int file = open_page();
    int other = MUST(open("other", O_RDONLY));
    await_visit();
    MUST(poll(NULL, 0, 1));
    CHECK_FAILS(open(PAGE, O_RDONLY), EMFILE);
    expect_text(file, "01");
    CHECK_EQUAL(queue_length(file, FIONREAD), strlen(PAGE_TEXT) - 2);
    CHECK_EQUAL(fcntl(file, F_GETFD), 0);
    MUST(fcntl(file, F_SETFD, FD_CLOEXEC));
    CHECK_FAILS(dup2(STDIN_FILENO, file), EBADF);
    CHECK_FAILS(dup2(file, other), EBADF);
    pid_t child = MUST(fork());
    if (child == 0) {
        expect_text(file, "23");
        _exit(0);
    }
    expect_child_end(child, 0);
    MUST(close_range(other, other, 0));
    CHECK_FAILS(close(other), EBADF);
    CHECK_FAILS(open("other", O_RDONLY), EMFILE);

    set_limit(RLIMIT_NOFILE, limit);
    CHECK_EQUAL(dup(file), other);
    CHECK_EQUAL(fcntl(file, F_GETFD), FD_CLOEXEC);
    expect_text_and_end(other, "456789");
}

SCENARIO(limit_lowered_under_open_files, keep_using_open_files, stand_by)

static void open_until_refused(struct stage *stage) {
    (void)stage;
    write_text(PAGE, PAGE_TEXT);
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        MUST(close(open_page()));
    await_visit();
    int file = 0;
    for (int waited = 0; waited < GIVE_BACK_MS && (file = open(PAGE, O_RDONLY)) >= 0; waited++) {
        MUST(close(file));
        pause_ms(1);
    }
    CHECK_FAILS(file, EMFILE);
}

SCENARIO(limit_lowered_under_saved_opens, open_until_refused, stand_by)

static size_t address_space_bytes(void) {
    char text[64] = {0};
    int file = MUST(open("/proc/self/statm", O_RDONLY));
    MUST(read(file, text, sizeof text - 1));
    MUST(close(file));
    return strtoul(text, NULL, 10) * getpagesize();
}

/* There is room for one such mapping and Ferry's fixed needs, but not for two. */
static void map_up_to_the_limit(struct stage *stage) {
    enum { BYTES = 8 << 20 };
    write_text(PAGE, PAGE_TEXT);
    write_text("other", PAGE_TEXT);
    warm_up_page("other", PAGE_TEXT);
    set_limit(RLIMIT_AS, address_space_bytes() + 2 * (size_t)BYTES - 4096);
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        int file = open_page();
        MUST(munmap(mmap(NULL, BYTES, PROT_READ, MAP_SHARED, file, 0), BYTES));
        MUST(close(file));
    }
    int other = MUST(open("other", O_RDONLY));
    CHECK(mmap(NULL, BYTES, PROT_READ, MAP_PRIVATE | stage->variant, other, 0) != MAP_FAILED);
}

SCENARIO(address_space_for_a_file, map_up_to_the_limit, stand_by)
SCENARIO(address_space_for_memory, map_up_to_the_limit, stand_by, .variant = MAP_ANONYMOUS)

/* Returns the first number that is free. */
static int crowd_the_numbers(void) {
    int lowest = lowest_free_number();
    warm_up_many_pages(100);
    return lowest;
}

/* Ferry does not know this call, nor that it takes a number. */
static void make_pidfds(struct stage *stage) {
    bool in_order = stage->variant;
    int limit = getdtablesize();
    for (int number = crowd_the_numbers(); number < limit; number++) {
        long made = MUST(syscall(SYS_pidfd_open, getpid(), 0));
        if (in_order)
            CHECK_EQUAL(made, number);
    }
    CHECK_FAILS(syscall(SYS_pidfd_open, getpid(), 0), EMFILE);
}

SCENARIO(limit_reached_by_pidfds, make_pidfds, stand_by)
SCENARIO(pidfds_get_lowest_free_numbers, make_pidfds, stand_by, .variant = true)

/* A descriptor that finds no number is lost, so there is no error after which to try again. */
static void receive_into_every_number(struct stage *stage) {
    (void)stage;
    int limit = getdtablesize();
    int mailbox = mailbox_open();
    int lowest = crowd_the_numbers();
    board->value = limit - lowest;
    announce();
    for (int number = lowest; number < limit; number++)
        CHECK_EQUAL(receive_descriptor(mailbox), number);
    CHECK_FAILS(dup(mailbox), EMFILE);
}

static void send_many_descriptors(struct stage *stage) {
    (void)stage;
    int mailbox = mailbox_connect();
    int file = MUST(open("/dev/null", O_RDONLY));
    await_announcement();
    for (long left = board->value; left > 0; left--)
        send_descriptor(mailbox, file);
}

SCENARIO(limit_reached_by_scm_rights, receive_into_every_number, send_many_descriptors)

static int count_server_descriptors(const char *part_of_target) {
    glob_t links;
    int count = 0;
    CHECK_EQUAL(glob(FORMAT("/proc/%d/fd/*", board->server_pid), GLOB_NOSORT, NULL, &links), 0);
    for (size_t i = 0; i < links.gl_pathc; i++) {
        struct text target = {""};
        count += readlink(links.gl_pathv[i], target.bytes, sizeof target.bytes - 1) > 0 &&
                 strstr(target.bytes, part_of_target);
    }
    globfree(&links);
    return count;
}

static int count_server_mappings(const char *part_of_name) {
    FILE *maps = fopen(FORMAT("/proc/%d/maps", board->server_pid), "r");
    CHECK(maps);
    int count = 0;
    for (struct text line; fgets(line.bytes, sizeof line.bytes, maps);)
        count += strstr(line.bytes, part_of_name) != NULL;
    fclose(maps);
    return count;
}

#define MANY_PAGES 6000

static void wait_in_silence(const struct stage *stage) {
    announce();
    expect_text(stage->connection, "wake up");
}

static void idle_after_many_pages(struct stage *stage) {
    warm_up_many_pages(MANY_PAGES);
    wait_in_silence(stage);
    checkpoint();
    create_warm_page();
}

static bool server_has_one_thread(void) {
    struct stat tasks;
    MUST(stat(FORMAT("/proc/%d/task", board->server_pid), &tasks));
    return tasks.st_nlink == 3;
}

static void watch_descriptors_return(struct stage *stage) {
    await_announcement();
    long idle_since = now_ms();
    CHECK_BETWEEN(count_server_descriptors("/kept"), 0, MANY_PAGES * 3 / 4);
    CHECK_BETWEEN(count_server_mappings("/kept"), 0, MANY_PAGES * 3 / 4);
    REPEAT_UNTIL(!count_server_descriptors("/kept") && !count_server_mappings("/kept") &&
                     !count_server_descriptors("inotify"),
                 pause_ms(1));
    CHECK_BETWEEN(now_ms() - idle_since, 0, GIVE_BACK_MS);
    /* The helper needs milliseconds more to close inotify, and meanwhile nothing can be kept. */
    REPEAT_UNTIL(server_has_one_thread(), pause_ms(1));
    send_text(stage->connection, "wake up");
}

SCENARIO(bounded_and_given_back, idle_after_many_pages, watch_descriptors_return)

#define LARGE_FILE "volume/large"
#define LARGE_SIZE (16L << 20)

static void idle_after_large_file(struct stage *stage) {
    await_announcement();
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        map_once(LARGE_FILE);
    wait_in_silence(stage);
}

static bool is_volume_empty(void) {
    struct statvfs volume;
    MUST(statvfs("volume", &volume));
    return volume.f_bfree == volume.f_blocks;
}

static void free_the_volume(struct stage *stage) {
    bool deleting = stage->variant;
    join_server_namespaces();
    MUST(mkdir("volume", 0755));
    MUST(mount("tmpfs", "volume", "tmpfs", 0, "size=32m"));
    MUST(close(create_records_file(LARGE_FILE, LARGE_SIZE)));
    announce();
    await_announcement();
    long idle_since = now_ms();
    CHECK(!is_volume_empty());
    if (deleting) {
        MUST(unlink(LARGE_FILE));
        REPEAT_UNTIL(is_volume_empty(), pause_ms(10));
    }
    REPEAT_UNTIL(umount("volume") == 0, pause_ms(10));
    CHECK_BETWEEN(now_ms() - idle_since, 0, GIVE_BACK_MS);
    send_text(stage->connection, "wake up");
}

SCENARIO(space_of_deleted_file, idle_after_large_file, free_the_volume, .variant = true)
SCENARIO(unmount_when_idle, idle_after_large_file, free_the_volume)
