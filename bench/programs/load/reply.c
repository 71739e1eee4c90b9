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

static void check_header(struct reply *reply) {
    static const char status[] = "HTTP/1.1 200 ";
    size_t length = strtoul(header_value(reply->header, "\ncontent-length:"), NULL, 10);
    if (strncmp(reply->header, status, strlen(status)) != 0 ||
        length != reply->exchange->reply_size)
        errx(1, "expected status 200 and %zu bytes, but got\n%s", reply->exchange->reply_size,
             reply->header);
    reply->closes = strncmp(header_value(reply->header, "\nconnection:"), " close", 6) == 0;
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
    const struct exchange *exchange = reply->exchange;
    if (size > exchange->reply_size - reply->matched ||
        memcmp(bytes, exchange->reply + reply->matched, size) != 0)
        errx(1, "wrong bytes from offset %zu on, in the reply to %.*s", reply->matched,
             (int)strcspn(exchange->request, "\r"), exchange->request);
    reply->matched += size;
    return !reply->in_header && reply->matched == exchange->reply_size;
}
