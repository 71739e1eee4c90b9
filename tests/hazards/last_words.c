#include "hazards/last_words.h"

#include "support/sockets.h"

void hold_last_words(const struct stage *stage) {
    set_cork(stage->other, true);
    send_text(stage->other, "last words");
    send_text(stage->connection, "last words");
}

void expect_last_words(struct stage *stage) {
    expect_text_and_end(stage->connection, "last words");
    expect_text_and_end(stage->other, "last words");
}
