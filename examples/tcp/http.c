#include "http.h"

#include "jobs.h"

#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <lwip/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_REQUEST = 2048, LETTERS = 26, PIECE = 4 * TCP_MSS };

/* It serves one request at a time. Later ones stay in `input`, and so close the window. */
struct connection {
    struct job job;      /* first, so that a job leads back to its connection */
    struct tcp_pcb *pcb; /* NULL after a reset */
    struct pbuf *input;
    bool computing, input_ended, is_last_reply;
    char head[160]; /* the reply's header, and a short body */
    int head_length;
    long letters, letters_sent; /* a long body */
};

static char alphabets[PIECE + LETTERS];
static int connections;

static void discard(struct connection *c) {
    if (c->input)
        pbuf_free(c->input);
    free(c);
    connections--;
}

static void consume(struct connection *c, u16_t length) {
    c->input = pbuf_free_header(c->input, length);
    tcp_recved(c->pcb, length);
}

/* lwIP sends the rest by itself, and drops input until the client closes. */
static void hang_up(struct connection *c) {
    if (c->input)
        consume(c, c->input->tot_len);
    tcp_recv(c->pcb, NULL);
    tcp_sent(c->pcb, NULL);
    tcp_err(c->pcb, NULL);
    tcp_shutdown(c->pcb, c->input_ended, true);
    discard(c);
}

static void reply(struct connection *c, const char *status, const char *text, long letters) {
    c->head_length =
        snprintf(c->head, sizeof c->head, "HTTP/1.1 %s\r\nContent-Length: %zu\r\n%s\r\n%s", status,
                 strlen(text) + letters, c->is_last_reply ? "Connection: close\r\n" : "", text);
    c->letters = letters;
    c->letters_sent = 0;
}

static void reply_with_number(struct connection *c, uint64_t number) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64 "\n", number);
    reply(c, "200 OK", text, 0);
}

static void refuse(struct connection *c, const char *status) {
    c->is_last_reply = true;
    reply(c, status, "", 0);
}

/* Returns false if lwIP has no room for all of the reply yet. */
static bool write_reply(struct connection *c) {
    if (c->head_length && tcp_write(c->pcb, c->head, c->head_length, TCP_WRITE_FLAG_COPY))
        return false;
    c->head_length = 0;
    while (c->letters_sent < c->letters) {
        long length = LWIP_MIN(c->letters - c->letters_sent, PIECE);
        if (tcp_write(c->pcb, alphabets + c->letters_sent % LETTERS, length, TCP_WRITE_FLAG_COPY))
            return false;
        c->letters_sent += length;
    }
    return true;
}

/* Returns -1 unless the path is the prefix and a number. */
static long number_after(const char *prefix, const char *path) {
    size_t length = strlen(prefix);
    if (strncmp(path, prefix, length) != 0 || !isdigit((unsigned char)path[length]))
        return -1;
    char *end;
    long number = strtol(path + length, &end, 10);
    return *end || number == LONG_MAX ? -1 : number;
}

static void route(struct connection *c, const char *path) {
    long rounds = number_after("/work/", path), letters = number_after("/bytes/", path);
    if (rounds >= 0) {
        c->computing = true;
        c->job.rounds = rounds;
        jobs_submit(&c->job);
    } else if (letters >= 0) {
        reply(c, "200 OK", "", letters);
    } else if (strcmp(path, "/jobs") == 0) {
        reply_with_number(c, jobs_unfinished());
    } else {
        reply(c, "404 Not Found", "", 0);
    }
}

static void serve(struct connection *c, char *request) {
    char *headers = request;
    char *line = strsep(&headers, "\r");
    char *method = strsep(&line, " "), *path = strsep(&line, " "), *version = line;
    bool is_old = version && strcmp(version, "HTTP/1.0") == 0;
    if (!headers || !version || (!is_old && strcmp(version, "HTTP/1.1") != 0)) {
        refuse(c, "400 Bad Request");
    } else if (strcmp(method, "GET") != 0 || strcasestr(headers, "\nContent-Length:") ||
               strcasestr(headers, "\nTransfer-Encoding:")) {
        refuse(c, "501 Not Implemented");
    } else {
        c->is_last_reply = is_old || strcasestr(headers, "\nConnection: close");
        route(c, path);
    }
}

/* Returns false if no whole request has come. */
static bool take_request(struct connection *c) {
    if (!c->input)
        return false;
    char request[LONGEST_REQUEST];
    size_t length = pbuf_copy_partial(c->input, request, sizeof request, 0);
    char *end = memmem(request, length, "\r\n\r\n", 4);
    if (end) {
        consume(c, end + 4 - request);
        end[2] = '\0';
        serve(c, request);
    } else if (length == sizeof request) {
        refuse(c, "431 Request Header Fields Too Large");
    }
    return end || c->is_last_reply;
}

/* Goes as far as it can without waiting. It may free the connection. */
static void advance(struct connection *c) {
    while (!c->computing && write_reply(c)) {
        if (!c->is_last_reply && take_request(c))
            continue;
        if (!c->is_last_reply && !c->input_ended)
            break;
        hang_up(c);
        return;
    }
    tcp_output(c->pcb);
}

static err_t on_input(void *connection, struct tcp_pcb *, struct pbuf *bytes, err_t) {
    struct connection *c = connection;
    if (!bytes)
        c->input_ended = true;
    else if (c->input)
        pbuf_cat(c->input, bytes);
    else
        c->input = bytes;
    advance(c);
    return ERR_OK;
}

static err_t on_acknowledged(void *connection, struct tcp_pcb *, u16_t) {
    advance(connection);
    return ERR_OK;
}

static void on_reset(void *connection, err_t) {
    struct connection *c = connection;
    c->pcb = NULL;
    if (!c->computing)
        discard(c);
}

static err_t on_accept(void *, struct tcp_pcb *pcb, err_t error) {
    struct connection *c = error || connections == MOST_JOBS ? NULL : calloc(1, sizeof *c);
    if (!c)
        return ERR_MEM; /* lwIP resets it */
    connections++;
    c->pcb = pcb;
    tcp_nagle_disable(pcb);
    tcp_arg(pcb, c);
    tcp_recv(pcb, on_input);
    tcp_sent(pcb, on_acknowledged);
    tcp_err(pcb, on_reset);
    return ERR_OK;
}

void http_listen(int port) {
    for (size_t i = 0; i < sizeof alphabets; i++)
        alphabets[i] = 'a' + i % LETTERS;
    struct tcp_pcb *pcb = tcp_new();
    struct tcp_pcb *listener = !pcb || tcp_bind(pcb, IP4_ADDR_ANY, port) ? NULL : tcp_listen(pcb);
    if (!listener)
        errx(1, "cannot listen on port %d", port);
    tcp_accept(listener, on_accept);
}

void http_answer_computed(void) {
    for (struct job *job; (job = jobs_collect());) {
        struct connection *c = (struct connection *)job;
        c->computing = false;
        if (c->pcb) {
            reply_with_number(c, job->result);
            advance(c);
        } else {
            discard(c);
        }
    }
}
