/* A timer's signal for each thread. The interval is in nanoseconds. */
#include "../../clock.h"
#include "driver.h"
#include "way.h"

#include <err.h>
#include <signal.h>
#include <unistd.h>

#define SIGNALS_PER_LOOK 1024 /* at the CPU time, which takes a system call */

static __thread timer_t timer;
static __thread void (*own_handler)(void *);
static __thread unsigned signals;
static __thread long most_cpu_ns;

/* At a short interval the next signal is due before this one returns, and the program starves. */
static void on_signal(int number) {
    (void)number;
    own_handler(NULL);
    if (++signals % SIGNALS_PER_LOOK == 0 && most_cpu_ns &&
        clock_ns(CLOCK_PROCESS_CPUTIME_ID) > most_cpu_ns)
        _exit(0);
}

void way_start(uint64_t interval, void (*handler)(void *)) {
    own_handler = handler;
    most_cpu_ns = driver_setting("DRIVER_MOST_CPU_NS");
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    struct timespec period = {(time_t)(interval / 1000000000), (long)(interval % 1000000000)};
    if (sigaction(SIGRTMIN, &action, NULL) || timer_create(CLOCK_MONOTONIC, &event, &timer) ||
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL))
        err(1, "cannot start a timer");
}

void way_stop(void) {
    timer_delete(timer);
}
