/* The same name means another file, or the same file is asked for in another way. */
#include "files/page.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void create_two_folders(void) {
    MUST(mkdir("one", 0755));
    MUST(mkdir("two", 0755));
    write_text("one/page", "first");
    write_text("one/only", "only");
    write_text("two/page", "the second");
}

static void warm_up_in_first_folder(void) {
    warm_up_page(PAGE, "first");
    warm_up_page("only", "only");
}

static void warm_up_in_second_folder(void) {
    warm_up_page(PAGE, "the second");
    warm_up_page("only", NULL);
}

SOLO_SCENARIO(change_of_folder) {
    create_two_folders();
    int first = MUST(open("one", O_PATH));
    MUST(chdir("one"));
    warm_up_in_first_folder();
    MUST(chdir("../two"));
    warm_up_in_second_folder();
    MUST(fchdir(first));
    warm_up_in_first_folder();
}

SOLO_SCENARIO(current_folder_moves) {
    create_two_folders();
    MUST(mkdir("one/inner", 0755));
    MUST(chdir("one/inner"));
    warm_up_page("../page", "first");
    MUST(rename("../inner", "../../two/inner"));
    warm_up_page("../page", "the second");
}

/* A relative path starts from the folder itself, whatever has its name now. */
SOLO_SCENARIO(current_folder_loses_its_name) {
    create_two_folders();
    MUST(chdir("one"));
    warm_up_in_first_folder();
    MUST(renameat2(AT_FDCWD, "../one", AT_FDCWD, "../two", RENAME_EXCHANGE));
    warm_up_in_first_folder();
    replace_page(PAGE, "new");
    expect_page(PAGE, "new");
}

SOLO_SCENARIO(change_of_root) {
    char folder[PATH_MAX];
    CHECK(getcwd(folder, sizeof folder));
    const char *absolute = FORMAT("%s/one/page", folder);
    create_two_folders();
    warm_up_page(absolute, "first");
    warm_up_page("/page", NULL);
    MUST(chroot("two"));
    warm_up_page(absolute, NULL);
    warm_up_page("/page", "the second");
    replace_page("/page", "new");
    expect_page("/page", "new");
}

SOLO_SCENARIO(path_from_another_folder) {
    struct stat status;
    create_two_folders();
    create_warm_page();
    warm_up_page("only", NULL);
    int folder = MUST(open("one", O_RDONLY));
    expect_text_and_end(MUST(openat(folder, PAGE, O_RDONLY)), "first");
    MUST(fstatat(folder, "only", &status, 0));
    CHECK_FAILS(openat(open_page(), PAGE, O_RDONLY), ENOTDIR);
}

SOLO_SCENARIO(name_in_a_reused_buffer) {
    char name[] = "one/page";
    create_two_folders();
    warm_up_page(name, "first");
    memcpy(name, "two", sizeof "two" - 1);
    expect_page(name, "the second");
}

SOLO_SCENARIO(other_flags) {
    create_warm_page();
    CHECK_FAILS(open(PAGE, O_RDONLY | O_DIRECTORY), ENOTDIR);
    CHECK_FAILS(open(PAGE "/", O_RDONLY), ENOTDIR);
    CHECK_FAILS(open(PAGE, O_RDONLY | O_CREAT | O_EXCL, 0600), EEXIST);
    CHECK_FAILS(lseek(MUST(open(PAGE, O_PATH)), 0, SEEK_SET), EBADF);
    CHECK_FAILS(fstatat(AT_FDCWD, PAGE, &(struct stat){0}, AT_REMOVEDIR), EINVAL);
    MUST(open(PAGE, O_RDONLY | O_TRUNC));
    expect_page(PAGE, "");
    warm_up_page("missing", NULL);
    MUST(open("missing", O_RDONLY | O_CREAT, 0600));
    expect_page("missing", "");
}

SOLO_SCENARIO(bad_pointers_and_long_names) {
    long size = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 3 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *forbidden = memory + (2 * size);
    MUST(mprotect(forbidden, size, PROT_NONE));
    create_warm_page();
    warm_up_page(strcpy(forbidden - sizeof PAGE, PAGE), PAGE_TEXT);
    CHECK_FAILS(stat(PAGE, (struct stat *)forbidden), EFAULT);
    CHECK_FAILS(fstat(open_page(), (struct stat *)forbidden), EFAULT);
    int file = open_page();
    CHECK_FAILS(read(file, forbidden, 1), EFAULT);
    expect_text_and_end(file, PAGE_TEXT);
    memset(memory, 'a', 2 * size);
    for (int look = 0; look < WARM_UP_LOOKS; look++) {
        CHECK_FAILS(open(forbidden, O_RDONLY), EFAULT);
        CHECK_FAILS(open(forbidden - 4, O_RDONLY), EFAULT);
        CHECK_FAILS(open(memory, O_RDONLY), ENAMETOOLONG);
        expect_page("", NULL);
    }
}
