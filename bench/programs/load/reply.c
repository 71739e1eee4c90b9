#include "reply.h"

#include "options.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

void reply_expect(struct reply *reply, const struct exchange *exchange) {
    reply->exchange = exchange;
    reply->matched = 0;
    reply->header_size = 0;
    reply->in_header = options.http;
    reply->closes = false;
    reply->is_refusal = false;
}

bool reply_has_begun(const struct reply *reply) {
    return reply->header_size > 0 || reply->matched > 0;
}

/* `name` includes the line end before it and the colon after it. Returns "" if there is none. */
static const char *header_value(const char *header, const char *name) {
    size_t length = strlen(name);
    for (const char *line = strchr(header, '\n'); line; line = strchr(line + 1, '\n'))
        if (strncasecmp(line, name, length) == 0)
            return line + length;
    return "";
}

static bool begins_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void check_header(struct reply *reply) {
    /* Apache says 403 whenever it cannot open a file. */
    reply->is_refusal = options.tolerant && (begins_with(reply->header, "HTTP/1.1 50") ||
                                             begins_with(reply->header, "HTTP/1.1 403 "));
    if (reply->is_refusal)
        return;
    size_t length = strtoul(header_value(reply->header, "\ncontent-length:"), NULL, 10);
    if (!begins_with(reply->header, "HTTP/1.1 200 ") || length != reply->exchange->reply_size)
        errx(1, "expected status 200 and %zu bytes, but got\n%s", reply->exchange->reply_size,
             reply->header);
    reply->closes = begins_with(header_value(reply->header, "\nconnection:"), " close");
}

/* Returns how many of the bytes belong to the header. */
static size_t take_header(struct reply *reply, const char *bytes, size_t size) {
    size_t before = reply->header_size;
    size_t room = sizeof(reply->header) - 1 - before;
    size_t copied = size < room ? size : room;
    memcpy(reply->header + before, bytes, copied);
    reply->header_size += copied;
    reply->header[reply->header_size] = '\0';

    char *end = strstr(reply->header, "\r\n\r\n");
    if (!end) {
        if (copied == room)
            errx(1, "a reply's header has no end");
        return size;
    }
    *end = '\0';
    reply->in_header = false;
    check_header(reply);
    return (size_t)(end + 4 - reply->header) - before;
}

bool reply_check(struct reply *reply, const char *bytes, size_t size) {
    if (reply->in_header) {
        size_t taken = take_header(reply, bytes, size);
        bytes += taken;
        size -= taken;
    }
    if (reply->is_refusal)
        return false;
    const struct exchange *exchange = reply->exchange;
    if (size > exchange->reply_size - reply->matched ||
        memcmp(bytes, exchange->reply + reply->matched, size) != 0)
        errx(1, "wrong bytes from offset %zu on, in the reply to %.*s", reply->matched,
             (int)strcspn(exchange->request, "\r"), exchange->request);
    reply->matched += size;
    return !reply->in_header && reply->matched == exchange->reply_size;
}
