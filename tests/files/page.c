#include "files/page.h"

#include "support/clock.h"

#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>

#define IDLE_MS 1200

void expect_page(const char *path, const char *text) {
    struct stat by_name;
    struct stat by_descriptor;
    if (!text) {
        CHECK_FAILS(open(path, O_RDONLY), ENOENT);
        CHECK_FAILS(stat(path, &by_name), ENOENT);
        return;
    }
    MUST(stat(path, &by_name));
    CHECK_EQUAL(by_name.st_size, strlen(text));
    int file = MUST(open(path, O_RDONLY));
    MUST(fstat(file, &by_descriptor));
    CHECK_EQUAL(by_descriptor.st_ino, by_name.st_ino);
    expect_text_and_end(file, text);
    MUST(close(file));
}

void warm_up_page(const char *path, const char *text) {
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        expect_page(path, text);
}

void create_warm_page(void) {
    write_text(PAGE, PAGE_TEXT);
    warm_up_page(PAGE, PAGE_TEXT);
}

int open_page(void) {
    return MUST(open(PAGE, O_RDONLY));
}

void serve_page(int connection) {
    struct stat status;
    expect_text(connection, "?");
    int file = open_page();
    MUST(fstat(file, &status));
    send_text(connection, "head ");
    CHECK_EQUAL(sendfile(connection, file, NULL, status.st_size), status.st_size);
    MUST(close(file));
}

void request_page(int connection, const char *text) {
    send_text(connection, "?");
    expect_text(connection, FORMAT("head %s", text));
}

void replace_page(const char *path, const char *text) {
    write_text("replacement", text);
    MUST(rename("replacement", path));
}

void go_idle(void) {
    pause_ms(IDLE_MS);
}

int lowest_free_number(void) {
    int number = MUST(dup(STDIN_FILENO));
    MUST(close(number));
    return number;
}
