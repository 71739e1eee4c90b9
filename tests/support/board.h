/*
 * Memory that a server and its peer share. It lets them take turns without a system call, which
 * would flush the very output that a scenario wants held.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum side { SERVER, PEER };

struct board {
    atomic_int port;
    atomic_int server_pid;
    atomic_bool server_ended; /* for a scenario that runs in a child */
    atomic_long value;        /* whatever one side has to tell the other */
    atomic_int announced[2];  /* by side */
    atomic_int heard[2];
};

extern struct board *board;

/* Maps a file in the current folder, which starts as zeros. */
void *map_shared(const char *name, size_t size);

void board_open(enum side side);

/* Lets the other side past one of its waits. */
void announce(void);

/* Whether there was an announcement; it is then used up. */
bool take_announcement(void);

void await_announcement(void);
void compute_until_announcement(void);
