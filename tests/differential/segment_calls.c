/* Random output in nested segments, among calls that depend on it. Natively nothing is recorded. */
#include "differential/trace.h"
#include "support/channels.h"
#include "support/random.h"
#include "support/records.h"
#include "support/scenario.h"
#include "support/sockets.h"

#include <ferry/batch.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define STEPS 4000
#define LARGEST 3000
#define SOURCE_SIZE 50000
#define MOST_UNREAD 8 /* calls; any channel has room for them */

static struct subject {
    enum channel_kind kind;
    struct channel channel;
    int unread_count;
    long unread[MOST_UNREAD];
} subjects[TO_UDP + 1];

static char buffer[LARGEST];
static int source;
static int listener;
static int depth;

static bool is_file(const struct subject *subject) {
    return subject->kind <= TO_APPEND;
}

static void trace_bytes(const struct subject *subject, const char *call, long length) {
    unsigned digest = 0;
    for (long i = 0; i < length; i++)
        digest = digest * 31 + (unsigned char)buffer[i];
    trace(subject->kind, "%s: %s, %x", call, describe(length), digest);
}

static void read_back(struct subject *subject) {
    int reader = subject->channel.reader;
    for (int i = 0; i < subject->unread_count; i++) {
        long length = subject->unread[i];
        if (subject->kind == TO_UDP)
            length = read(reader, buffer, sizeof buffer);
        else
            read_exactly(reader, buffer, length);
        trace_bytes(subject, "read", length);
    }
    subject->unread_count = 0;
    for (long offset = 0, length; is_file(subject); offset += length) {
        length = MUST(pread(reader, buffer, sizeof buffer, offset));
        trace_bytes(subject, "pread", length);
        if (!length)
            break;
    }
}

static long make_output(const struct subject *subject, size_t length) {
    int writer = subject->channel.writer;
    size_t cut = random_below((int)length);
    struct iovec pieces[] = {{buffer + cut, length - cut}, {buffer, cut}};
    off_t offset = random_below(SOURCE_SIZE - LARGEST);
    int way = random_below(subject->kind == TO_PIPE ? 2 : subject->kind == TO_UDP ? 4 : 5);
    switch (way) {
    case 0:
        return write(writer, buffer, length);
    case 1:
        return writev(writer, pieces, 2);
    case 2:
        return is_file(subject) ? pwrite(writer, buffer, length, offset)
                                : send(writer, buffer, length, MSG_NOSIGNAL);
    case 3:
        return is_file(subject)
                   ? pwritev(writer, pieces, 2, offset)
                   : sendmsg(writer, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = 2}, 0);
    default:
        return sendfile(writer, source, random_one_in(2) ? &offset : NULL, length);
    }
}

static void output(struct subject *subject) {
    if (subject->unread_count == MOST_UNREAD)
        read_back(subject);
    size_t length = 1 + random_below(random_one_in(4) ? LARGEST : 50);
    fill_records(buffer, random_below(SOURCE_SIZE), length);
    long result = make_output(subject, length);
    trace(subject->kind, "output of %zu: %s", length, describe(result));
    if (result > 0 && !is_file(subject))
        subject->unread[subject->unread_count++] = result;
}

static void move_offsets(struct subject *subject) {
    trace(subject->kind, "source at %ld", lseek(source, 0, SEEK_CUR));
    MUST(lseek(source, random_below(SOURCE_SIZE), SEEK_SET));
    trace(subject->kind, "lseek: %s",
          describe(lseek(subject->channel.writer, -random_below(50), SEEK_CUR)));
}

static void look_and_truncate(struct subject *subject) {
    struct stat status;
    MUST(fstat(subject->channel.reader, &status));
    trace(subject->kind, "size %ld", status.st_size);
    if (is_file(subject))
        MUST(ftruncate(subject->channel.writer, status.st_size / 2));
}

static void renumber(struct subject *subject) {
    int copy = MUST(dup(subject->channel.writer));
    MUST(close(subject->channel.writer));
    subject->channel.writer = copy;
    trace(subject->kind, "dup: %d", copy);
}

static void reopen(struct subject *subject) {
    MUST(close(subject->channel.writer));
    read_back(subject);
    if (!is_file(subject) && subject->kind != TO_UDP)
        expect_end(subject->channel.reader);
    MUST(close(subject->channel.reader));
    subject->channel = channel_open(subject->kind, listener);
    trace(subject->kind, "reopened as %d", subject->channel.writer);
}

static void flush(void) {
    depth--;
    trace(-1, "flush: %d", ferry_batch_flush());
}

static void start_or_flush(struct subject *subject) {
    (void)subject;
    if (random_below(4) < depth) {
        flush();
    } else {
        depth++;
        ferry_batch_start();
    }
}

SOLO_SCENARIO(segment_calls) {
    static const struct {
        int weight;
        void (*make)(struct subject *);
    } actions[] = {{80, output},           {8, start_or_flush}, {2, read_back}, {3, move_offsets},
                   {2, look_and_truncate}, {1, renumber},       {1, reopen}};
    trace_start();
    listener = stage->listener;
    source = create_records_file("source", SOURCE_SIZE);
    for (int kind = 0; kind < COUNT_OF(subjects); kind++)
        subjects[kind] = (struct subject){.kind = kind, .channel = channel_open(kind, listener)};
    struct subject *subject = subjects;
    for (int step = 0; step < STEPS; step++) {
        if (random_one_in(3))
            subject = &RANDOM_CHOICE(subjects);
        RANDOM_WEIGHTED(actions).make(subject);
    }
    while (depth)
        flush();
    for (int kind = 0; kind < COUNT_OF(subjects); kind++)
        reopen(&subjects[kind]);
    trace_finish();
}
