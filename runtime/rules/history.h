/* Predicts whether a thread's next act after a send will be another send on the same socket. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum send_shape { SHAPE_BYTES, SHAPE_PIECES, SHAPE_FILE, SHAPE_COUNT };

#define HISTORY_PLACES 4 /* in a run of sends on one socket; later ones share the last */
#define HISTORY_SIZES 4
#define HISTORY_MOST 7
#define HISTORY_ENOUGH 3

struct history {
    const void *socket; /* of the last send, until something else happens */
    uint8_t *last;      /* its confidence, until its outcome is known */
    uint8_t place;
    uint8_t confidence[SHAPE_COUNT][HISTORY_PLACES][HISTORY_SIZES];
};

/* Confidence grows slowly and falls fast, since a wrong guess delays a reply. */
static inline void history_learn(uint8_t *confidence, bool came_true) {
    *confidence = came_true ? *confidence + (*confidence < HISTORY_MOST) : *confidence / 2;
}

static inline void history_settle(struct history *history, bool joined) {
    if (history->last)
        history_learn(history->last, joined);
    history->last = NULL;
}

static inline void history_interrupt(struct history *history) {
    history_settle(history, false);
    history->socket = NULL;
}

/* Records a send, and says whether another is likely to join it. `size` is in bytes or pieces. */
static inline bool history_predict(struct history *history, const void *socket,
                                   enum send_shape shape, size_t size) {
    bool joined = socket == history->socket;
    history_settle(history, joined);
    history->socket = socket;
    history->place = joined ? history->place + (history->place < HISTORY_PLACES - 1) : 0;
    size_t size_class = shape == SHAPE_PIECES ? (size > 1) + (size > 2) + (size > 4)
                                              : (size > 64) + (size > 512) + (size > 4096);
    history->last = &history->confidence[shape][history->place][size_class];
    return *history->last >= HISTORY_ENOUGH;
}
