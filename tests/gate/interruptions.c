/* What a signal does to a call, and what its handler sees of it. */
#include "cases.h"
#include "support/clock.h"
#include "support/threads.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static atomic_int handled;
static volatile greg_t seen_address;
static int channel[2];

static void note_and_feed(int signal, siginfo_t *info, void *context) {
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    seen_address = registers[REG_RIP];
    CHECK_EQUAL(registers[REG_RDI], channel[0]);
    CHECK_EQUAL(write(channel[1], "x", 1), 1);
}

static long interrupted_read(int flags) {
    char byte = 0;
    MUST(pipe(channel));
    handle(SIGALRM, note_and_feed, flags);
    ualarm(300000, 0);
    return read_at_known_site(channel[0], &byte, 1);
}

/* From glibc 2.41, cancellation tells the two apart by this address. */
CASE(handler_sees_the_site) {
    CHECK_EQUAL(interrupted_read(SA_RESTART), 1);
    CHECK_EQUAL(seen_address, known_site);
    CHECK_EQUAL(interrupted_read(0), -EINTR);
    CHECK_EQUAL(seen_address, known_site + 2);
}

static void check_in_program(int signal, siginfo_t *info, void *context) {
    Dl_info module;
    CHECK(dladdr((void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], &module));
    CHECK(!strstr(module.dli_fname, "libferry"));
    handled++;
}

CASE(handlers_never_see_the_gate) {
    long parent = getppid();
    handle(SIGALRM, check_in_program, 0);
    start_storm(SIGALRM);
    while (handled < 4 * MANY) {
        CHECK_EQUAL(call_after_relative_load(), parent);
        CHECK_EQUAL(call_beside_padding(), parent);
    }
    stop_storm();
}

static void count(int signal, siginfo_t *info, void *context) {
    handled++;
}

CASE(calls_happen_exactly_once) {
    MUST(pipe(channel));
    handle(SIGALRM, count, 0);
    start_storm(SIGALRM);
    for (long sent = 0; handled < 4 * MANY; sent++) {
        long received[2];
        CHECK_EQUAL(write(channel[1], &sent, sizeof sent), sizeof sent);
        CHECK_EQUAL(read(channel[0], received, sizeof received), sizeof sent);
        CHECK_EQUAL(received[0], sent);
    }
    stop_storm();
}

CASE(children_start_in_a_storm) {
    handle(SIGALRM, count, SA_RESTART);
    start_storm(SIGALRM);
    for (int round = 0; round < 90; round++) {
        pid_t child = 0;
        int status = 0;
        if (round % 3 == 0)
            CHECK(!posix_spawnp(&child, "false", NULL, NULL, (char *[]){"false", NULL}, NULL));
        else if (round % 3 == 1)
            child = vfork();
        else
            child = fork();
        if (child == 0)
            _exit(1);
        CHECK_EQUAL(waitpid(child, &status, 0), child);
        CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    }
    stop_storm();
    CHECK(handled > 0);
}

#define CONTENDERS 48 /* more than Ferry has places for signals that must wait */
#define CONTENTION_MS 1500

static atomic_bool contention_over;

static void *keep_setting_an_action(void *unused) {
    while (!contention_over)
        CHECK(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    return NULL;
}

CASE(signals_reach_threads_that_contend_for_a_lock) {
    pthread_t threads[CONTENDERS];
    handle(SIGUSR1, count, 0);
    for (int i = 0; i < CONTENDERS; i++)
        threads[i] = start_thread(keep_setting_an_action, NULL);
    for (long end = now_ms() + CONTENTION_MS; now_ms() < end; handled = 0) {
        for (int i = 0; i < CONTENDERS; i++)
            CHECK(!pthread_kill(threads[i], SIGUSR1));
        SLEEP_UNTIL(handled == CONTENDERS);
    }
    contention_over = true;
    for (int i = 0; i < CONTENDERS; i++)
        join_thread(threads[i]);
}

static long bytes_taken;

static void *take_bytes(void *unused) {
    for (char byte = 0; read(channel[0], &byte, 1) == 1;)
        bytes_taken++;
    return unused;
}

/* Before 2.41, glibc itself may cancel a read that has just taken its byte. */
CASE(cancelled_read_takes_nothing) {
    enum { SENT = 64 };
    long most_lost = strverscmp(gnu_get_libc_version(), "2.41") < 0;
    MUST(pipe(channel));
    for (int round = 0; round < 500; round++) {
        char bytes[SENT] = {0};
        void *result = NULL;
        int left = 0;
        bytes_taken = 0;
        pthread_t thread = start_thread(take_bytes, NULL);
        for (int sent = 0; sent < SENT; sent += SENT / 4) {
            pause_us(round % 50);
            CHECK_EQUAL(write(channel[1], bytes, SENT / 4), SENT / 4);
        }
        CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result));
        CHECK(result == PTHREAD_CANCELED);
        MUST(ioctl(channel[0], FIONREAD, &left));
        CHECK_EQUAL(read(channel[0], bytes, left), left);
        long lost = SENT - bytes_taken - left;
        CHECK(lost >= 0 && lost <= most_lost);
    }
}
