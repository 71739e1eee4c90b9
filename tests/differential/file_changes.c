#include "differential/file_changes.h"

#include "support/board.h"
#include "support/random.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_FILE 9000

static const char *const folders[] = {"one", "two", "one/inner"};
static const char *const files[] = {"a", "b", "one/a", "one/b", "two/a", "two/c", "one/inner/a"};
static const char *const indirect_paths[] = {"way/a",    "way/b", "one/../a",
                                             "./one//a", "way",   "one"};

const char *random_path(void) {
    return random_one_in(4) ? RANDOM_CHOICE(indirect_paths) : RANDOM_CHOICE(files);
}

static void write_random_bytes(const char *path, int flags) {
    char bytes[LARGEST_FILE];
    int length = random_below(random_one_in(2) ? LARGEST_FILE : 50);
    memset(bytes, 'a' + random_below(26), length);
    int file = open(path, O_WRONLY | flags, 0644);
    if (file < 0)
        return;
    CHECK_EQUAL(write(file, bytes, length), length);
    MUST(close(file));
}

static void rewrite(const char *path) {
    static const int flags[] = {0, O_TRUNC, O_APPEND, O_CREAT, O_CREAT | O_TRUNC};
    write_random_bytes(path, RANDOM_CHOICE(flags));
}

static void set_date(const char *path) {
    struct timespec dates[] = {{0, UTIME_OMIT}, {random_below(LATEST_SET_DATE), 0}};
    utimensat(AT_FDCWD, path, dates, 0);
}

static void move_new_onto(const char *path) {
    if (rename("new", path) != 0)
        unlink("new");
}

static void replace(const char *path) {
    write_random_bytes("new", O_CREAT);
    set_date("new");
    move_new_onto(path);
}

static void store(const char *path) {
    char letter = (char)('A' + random_below(26));
    int file = open(path, O_RDWR);
    if (file < 0)
        return;
    if (lseek(file, 0, SEEK_END) > 0) {
        char *bytes = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, file, 0);
        CHECK(bytes != MAP_FAILED);
        *bytes = letter;
        MUST(munmap(bytes, 1));
    }
    MUST(close(file));
}

static void resize(const char *path) {
    (void)!truncate(path, random_below(LARGEST_FILE));
}

static void remove_file(const char *path) {
    unlink(path);
}

static void swap_files(const char *path) {
    renameat2(AT_FDCWD, path, AT_FDCWD, RANDOM_CHOICE(files), RENAME_EXCHANGE);
}

static void change_mode(const char *path) {
    chmod(path, random_one_in(3) ? 0200 : 0644);
}

static void make_hard_link(const char *path) {
    if (link(RANDOM_CHOICE(files), "new") == 0)
        move_new_onto(path);
    unlink("new"); /* a rename onto the same file leaves both names */
}

static void make_symbolic_link(const char *path) {
    MUST(symlink(RANDOM_CHOICE(files), "new"));
    move_new_onto(path);
}

static void change_folders(const char *unused) {
    (void)unused;
    const char *folder = RANDOM_CHOICE(folders);
    int choice = random_below(4);
    if (choice == 0) {
        MUST(symlink(folder, "new"));
        move_new_onto("way");
    } else if (choice == 1) {
        renameat2(AT_FDCWD, "one", AT_FDCWD, "two", RENAME_EXCHANGE);
    } else if (choice == 2) {
        mkdir(folder, 0755);
    } else {
        chmod("one", random_one_in(3) ? 0600 : 0755);
        chmod("two", 0755);
    }
}

static const struct {
    int weight;
    void (*make)(const char *path);
} changes[] = {
    {10, rewrite},       {8, replace},
    {4, store},          {3, resize},
    {3, set_date},       {3, remove_file},
    {2, swap_files},     {3, change_mode},
    {2, make_hard_link}, {2, make_symbolic_link},
    {4, change_folders},
};

void change_tree(void) {
    const char *path = RANDOM_CHOICE(files);
    RANDOM_WEIGHTED(changes).make(path);
}

void create_tree(void) {
    MUST(mkdir("tree", 0755));
    MUST(chdir("tree"));
    for (int i = 0; i < COUNT_OF(folders); i++)
        MUST(mkdir(folders[i], 0755));
    for (int i = 0; i < COUNT_OF(files); i++)
        replace(files[i]);
    MUST(symlink("one", "way"));
}

void change_tree_on_each_turn(struct stage *stage) {
    (void)stage;
    await_announcement();
    MUST(chdir("tree"));
    for (; board->value != NO_MORE_CHANGES; await_announcement()) {
        random_seed(board->value);
        change_tree();
        announce();
    }
    announce();
}
