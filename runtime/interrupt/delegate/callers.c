#include "interrupt/delegate/callers.h"

#include <ferry/interrupt.h>

#define USABLE_NUMBERS UINT64_C(0x7f7f7f7f7f7f7f7f)
_Static_assert(GROUP_SIZE == 7 && GROUP_STEP == 8, "USABLE_NUMBERS has a bit for each place");

struct lock delegates_lock;

static struct ferry_delegate *delegates;
static uint64_t taken_numbers[CALLER_WORDS];
static pthread_key_t thread_end;
static int setup_error;

void delegate_lose_owner(struct ferry_delegate *delegate) {
    STORE(delegate->host, NULL);
    STORE(delegate->presence, OWNER_AWAY);
    delegate->dedication = NO_THREAD;
}

static void end_thread(void *unused) {
    (void)unused;
    lock_take(&delegates_lock);
    for (struct ferry_delegate *each = delegates; each; each = each->next) {
        if (each->host == &own_caller) {
            /* Later destructors may have probes. */
            ferry_interrupt_remove(delegate_on_interrupt, each);
            delegate_lose_owner(each);
        }
    }
    /* Whoever has the number next finds the turns as this thread left them. */
    unsigned number = own_caller.number_plus_one - 1;
    if (own_caller.number_plus_one)
        __atomic_fetch_and(&taken_numbers[number / 64], ~(UINT64_C(1) << number % 64),
                           __ATOMIC_RELEASE);
    own_caller.number_plus_one = 0;
    lock_release(&delegates_lock);
}

static void before_fork(void) {
    lock_take(&delegates_lock);
}

static void after_fork(void) {
    lock_release(&delegates_lock);
}

static void after_fork_in_child(void) {
    unsigned own_number = own_caller.number_plus_one ? own_caller.number_plus_one - 1 : NO_NUMBER;
    for (struct ferry_delegate *each = delegates; each; each = each->next) {
        lines_drop_requests(&each->lines, own_number);
        if (each->host != &own_caller)
            delegate_lose_owner(each);
    }
    after_fork();
}

static void set_up(void) {
    setup_error = pthread_key_create(&thread_end, end_thread);
    if (!setup_error)
        setup_error = pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

int delegates_add(struct ferry_delegate *delegate) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, set_up);
    errno = saved_errno;
    if (setup_error)
        return -setup_error;
    lock_take(&delegates_lock);
    delegate->next = delegates;
    delegate->link = &delegates;
    if (delegates)
        delegates->link = &delegate->next;
    delegates = delegate;
    lock_release(&delegates_lock);
    return 0;
}

void delegates_remove(struct ferry_delegate *delegate) {
    lock_take(&delegates_lock);
    *delegate->link = delegate->next;
    if (delegate->next)
        delegate->next->link = delegate->link;
    lock_release(&delegates_lock);
}

bool callers_watch_thread(void) {
    int saved_errno = errno;
    int error = pthread_setspecific(thread_end, &own_caller);
    errno = saved_errno;
    return !error;
}

unsigned callers_take_number(void) {
    for (unsigned word = 0; word < CALLER_WORDS; word++) {
        for (uint64_t free; (free = USABLE_NUMBERS & ~LOAD(taken_numbers[word]));) {
            uint64_t lowest = free & -free;
            if (!callers_watch_thread())
                return NO_NUMBER;
            if (__atomic_fetch_or(&taken_numbers[word], lowest, __ATOMIC_ACQUIRE) & lowest)
                continue;
            own_caller.number_plus_one = word * 64 + __builtin_ctzl(lowest) + 1;
            return own_caller.number_plus_one - 1;
        }
    }
    return NO_NUMBER;
}
