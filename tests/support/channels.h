/* Each kind of descriptor that takes output, with both of its ends in this process. */
#pragma once

enum channel_kind { TO_FILE, TO_APPEND, TO_PIPE, TO_ACCEPTED, TO_OUTGOING, TO_UNIX, TO_UDP };

struct channel {
    int writer;
    int reader;
};

/* Files get a name of their own. TCP goes through `listener`, which must be on the board's port. */
struct channel channel_open(enum channel_kind kind, int listener);
