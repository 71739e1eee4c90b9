/* A small file, and the load that makes Ferry keep it. */
#pragma once

#include "support/check.h"
#include "support/scenario.h"
#include "support/sockets.h"
#include "support/text_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAGE "page"
#define PAGE_TEXT "0123456789"

/* Well above what Ferry needs to see before it saves a look-up, or keeps a mapping. */
#define WARM_UP_LOOKS 50

/* Checks the file by stat, open, fstat and read. If `text` is NULL it must be missing. */
void expect_page(const char *path, const char *text);

/* Does so until Ferry would answer from what it has kept. */
void warm_up_page(const char *path, const char *text);

void create_warm_page(void);
int open_page(void);

/* Answers one request with a head and a sendfile, as web servers do. */
void serve_page(int connection);
void request_page(int connection, const char *text);

/* Puts another file in its place, by a rename. */
void replace_page(const char *path, const char *text);

/* Long enough for Ferry to give back what it has kept. */
void go_idle(void);

int lowest_free_number(void);
