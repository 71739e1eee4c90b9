/* Compares the two builds of each function. Prints the differences, then the fast paths taken. */
#include "support/check.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

#define AS_TEXT(name) #name,
static const char *const settings[] = {SETTINGS(AS_TEXT)};
static const char *const observations[] = {OBSERVATIONS(AS_TEXT)};

static struct outcome *undisturbed, *original, *rebuilt;
static long fast[WAYS];
static long faults_felt;
static int number;

static bool is_same(const struct outcome *one, const struct outcome *other) {
    return !memcmp(one->seen, other->seen, sizeof one->seen);
}

static void complain(enum setting setting, struct fault fault) {
    printf("f%d on %s, fault %d (errno %d) at %s %ld:", number, settings[setting], fault.kind,
           fault.error, fault.direction == IN ? "input" : "output", fault.position);
    for (int i = 0; i < OBSERVATION_COUNT; i++)
        if (original->seen[i] != rebuilt->seen[i] || (i == STATUS && original->seen[i]))
            printf(" %s %ld -> %ld", observations[i], original->seen[i], rebuilt->seen[i]);
    puts("");
}

static bool is_legal(enum setting setting, struct fault fault) {
    const struct function *function = &plain[number];
    const unsigned long *seen = rebuilt->seen;
    if (original->seen[STATUS] || seen[STATUS])
        return false;
    /* How much a socket holds depends on the sizes of the sends. */
    if (setting == FULL_STREAM)
        return seen[SIZE] == seen[SENT] &&
               (!function->stops ||
                (seen[SIZE] <= undisturbed->seen[SIZE] &&
                 !memcmp(rebuilt->received, undisturbed->received, seen[SIZE])));
    /* A passing fault may hit a call that is then tried again: the rest of a short write, or a
     * part of a copy. The program sees a run without the fault. */
    bool may_pass_unseen = (fault.kind == SHORT_ONCE && fault.direction == OUT) ||
                           (fault.kind != ERROR_FROM_THERE_ON && fault.kind && function->copies);
    return is_same(rebuilt, original) || (may_pass_unseen && is_same(rebuilt, undisturbed));
}

static void compare(enum setting setting, struct fault fault) {
    run_trial(&plain[number], setting, fault, original);
    run_trial(&clustered[number], setting, fault, rebuilt);
    if (!is_legal(setting, fault))
        complain(setting, fault);
    for (int way = 0; way < WAYS; way++) {
        long more = rebuilt->traffic.ways[way] - original->traffic.ways[way];
        fast[way] += way == FWRITE ? more < 0 : more > 0;
    }
    faults_felt += fault.kind && !is_same(original, undisturbed);
}

static bool is_crossed(enum direction direction, long position) {
    const struct traffic *traffic = &undisturbed->traffic;
    for (int i = 0; i < traffic->span_count[direction]; i++)
        if (traffic->spans[direction][i].start < position &&
            position < traffic->spans[direction][i].end)
            return true;
    return false;
}

static bool is_an_end(enum direction direction, long position) {
    const struct traffic *traffic = &undisturbed->traffic;
    for (int i = 0; i < traffic->span_count[direction]; i++)
        if (traffic->spans[direction][i].end == position)
            return true;
    return false;
}

static void compare_under_faults(enum setting setting, enum direction direction) {
    const struct traffic *traffic = &undisturbed->traffic;
    int count = traffic->span_count[direction];
    for (int kind = SHORT_ONCE; count && kind <= ERROR_FROM_THERE_ON; kind++) {
        struct span span = traffic->spans[direction][rand() % count];
        struct fault fault = {kind, direction, span.start + rand() % (span.end - span.start), 0};
        /* A vector would use it up there, and the original only when it comes by again. */
        if (kind == SHORT_ONCE && is_an_end(direction, fault.position) &&
            is_crossed(direction, fault.position))
            continue;
        if (kind == ERROR_ONCE) {
            /* Within a call it would be a short count and an error, of which either could pass. */
            fault.position = span.start;
            fault.error = rand() % 3 ? EINTR : EIO;
            if (is_crossed(direction, fault.position))
                continue;
        } else if (kind == ERROR_FROM_THERE_ON) {
            fault.error =
                setting == WRITE_ONLY ? (rand() % 2 ? ENOSPC : EIO) : (rand() % 2 ? EAGAIN : EPIPE);
        }
        compare(setting, fault);
    }
}

int main(int argc, char **argv) {
    CHECK_EQUAL(argc, 2);
    srand(atoi(argv[1]));
    prepare_trials();
    undisturbed = new_outcome();
    original = new_outcome();
    rebuilt = new_outcome();
    const struct fault none = {0};
    for (number = 0; plain[number].run; number++) {
        for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
            compare(setting, none);
            if (setting != WRITE_ONLY && setting != PIPE && setting != STREAM)
                continue;
            /* The last of these is what a full stream is compared with. */
            run_trial(&plain[number], setting, none, undisturbed);
            compare_under_faults(setting, OUT);
            if (setting == WRITE_ONLY)
                compare_under_faults(setting, IN);
        }
    }
    printf("writev=%ld sendmsg=%ld pwritev=%ld readv=%ld preadv=%ld copy_file_range=%ld "
           "cursor=%ld fwrite=%ld faults=%ld\n",
           fast[WRITEV], fast[SENDMSG], fast[PWRITEV], fast[READV], fast[PREADV], fast[COPY],
           fast[PREAD] + fast[PWRITE], fast[FWRITE], faults_felt);
    return 0;
}
