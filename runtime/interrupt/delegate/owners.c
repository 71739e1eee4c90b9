/* Making and freeing a delegate, and giving it an owner. */
#include "api/export.h"
#include "interrupt/delegate/callers.h"

#include <ferry/interrupt.h>
#include <linux/futex.h>
#include <signal.h>

#define LEAST_PATIENCE (3 * CYCLES_PER_US)
#define MOST_PATIENCE (100 * CYCLES_PER_US)
#define PATIENT_INTERVALS 4

EXPORTED int ferry_delegate_create(struct ferry_delegate **delegate, void *data) {
    if (!delegate)
        return -EINVAL;
    struct ferry_delegate *made = pages_map(sizeof *made);
    if (!made)
        return -ENOMEM;
    made->data = data;
    int error = delegates_add(made);
    if (error)
        pages_unmap(made, sizeof *made);
    else
        *delegate = made;
    return error;
}

static bool has_other_owner(const struct ferry_delegate *delegate) {
    return delegate->dedication != NO_THREAD || (delegate->host && delegate->host != &own_caller);
}

/* Callers wait for it from its first interrupt on, so a host without probes delays nobody. */
EXPORTED int ferry_delegate_host(struct ferry_delegate *delegate, uint64_t cycles) {
    if (!delegate)
        return -EINVAL;
    if (own_caller.is_serving)
        return -EDEADLK;
    if (!callers_watch_thread())
        return -ENOMEM;
    uint64_t interval = cycles ? cycles : BUSY_INTERVAL;
    lock_take(&delegates_lock);
    int error = has_other_owner(delegate)
                    ? -EBUSY
                    : ferry_interrupt_register(interval, delegate_on_interrupt, delegate);
    if (!error) {
        STORE(delegate->patience,
              LEAST_PATIENCE +
                  PATIENT_INTERVALS * SMALLER(interval, MOST_PATIENCE / PATIENT_INTERVALS));
        delegate->adapts = !cycles;
        delegate->idle_looks = 0;
        STORE(delegate->host, &own_caller);
    }
    lock_release(&delegates_lock);
    return error;
}

/* A caller that has missed this runs out of patience, and then serves itself. */
static void sleep_until_needed(struct ferry_delegate *delegate) {
    delegate_change_presence(delegate, OWNER_SERVING, OWNER_ASLEEP);
    while (LOAD(delegate->presence) == OWNER_ASLEEP)
        SYS(futex, &delegate->presence, FUTEX_WAIT_PRIVATE, OWNER_ASLEEP, NULL);
}

static void *serve(void *argument) {
    struct ferry_delegate *delegate = argument;
    pthread_setname_np(pthread_self(), "ferry-owner");
    for (uint64_t busy_at = arch_cycles(); LOAD(delegate->presence) != OWNER_DISMISSED;) {
        if (delegate_look(delegate)) {
            busy_at = arch_cycles();
        } else if (delegate->idle_looks % 64 == 0 && arch_cycles() - busy_at > OWNER_SPIN_CYCLES) {
            sleep_until_needed(delegate);
            busy_at = arch_cycles();
        } else {
            arch_relax();
        }
    }
    return NULL;
}

/* It takes none of the program's signals, but the faults of its functions. */
static int start_thread(struct ferry_delegate *delegate, int core) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = pthread_attr_setsigmask_np(&attributes, &blocked);
    if (!error && core >= 0) {
        cpu_set_t cores = {0};
        CPU_SET(core, &cores);
        error = pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
    }
    if (!error)
        error = pthread_create(&delegate->thread, &attributes, serve, delegate);
    pthread_attr_destroy(&attributes);
    return -error;
}

EXPORTED int ferry_delegate_dedicate(struct ferry_delegate *delegate, int core) {
    if (!delegate)
        return -EINVAL;
    if (own_caller.is_serving)
        return -EDEADLK;
    int saved_errno = errno;
    ferry_interrupt_disable(); /* the program's allocator may have probes */
    lock_take(&delegates_lock);
    int error = delegate->host || has_other_owner(delegate) ? -EBUSY : start_thread(delegate, core);
    if (!error) {
        STORE(delegate->patience, LEAST_PATIENCE);
        delegate->dedication = HAS_THREAD;
    }
    lock_release(&delegates_lock);
    ferry_interrupt_enable();
    errno = saved_errno;
    return error;
}

/* With the lock, which it drops meanwhile: the thread needs it to end. */
static void dismiss_thread(struct ferry_delegate *delegate) {
    int cancellation = 0;
    delegate->dedication = JOINING_THREAD;
    lock_release(&delegates_lock);
    STORE(delegate->presence, OWNER_DISMISSED);
    futex_wake(&delegate->presence);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_join(delegate->thread, NULL);
    pthread_setcancelstate(cancellation, NULL);
    lock_take(&delegates_lock);
    delegate->dedication = NO_THREAD;
}

EXPORTED int ferry_delegate_release(struct ferry_delegate *delegate) {
    if (!delegate)
        return -EINVAL;
    if (own_caller.is_serving)
        return -EDEADLK;
    lock_take(&delegates_lock);
    if (delegate->dedication == HAS_THREAD)
        dismiss_thread(delegate);
    bool is_busy = has_other_owner(delegate);
    if (!is_busy) {
        ferry_interrupt_remove(delegate_on_interrupt, delegate);
        delegate_lose_owner(delegate);
    }
    lock_release(&delegates_lock);
    return is_busy ? -EBUSY : 0;
}

EXPORTED int ferry_delegate_destroy(struct ferry_delegate *delegate) {
    int error = ferry_delegate_release(delegate);
    if (error)
        return error;
    delegates_remove(delegate);
    pages_unmap(delegate, sizeof *delegate);
    return 0;
}
