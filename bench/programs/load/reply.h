/* Checks a reply, piece by piece. A wrong byte ends the program. */
#pragma once

#include "script.h"

#include <stdbool.h>

struct reply {
    const struct exchange *exchange;
    size_t matched; /* bytes of the expected reply */
    size_t header_size;
    bool in_header;
    bool closes;     /* the server has said that this is the connection's last */
    bool is_refusal; /* an error page, which only a tolerant load takes */
    char header[1024];
};

void reply_expect(struct reply *reply, const struct exchange *exchange);

bool reply_has_begun(const struct reply *reply);

/* Returns whether the reply is now complete. */
bool reply_check(struct reply *reply, const char *bytes, size_t size);
