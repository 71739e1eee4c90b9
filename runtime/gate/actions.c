#include "gate/actions.h"

#include "base/lock.h"
#include "process/process.h"
#include "threads/thread.h"

#define SA_EXPOSE_TAGBITS 0x800
#define KERNEL_FLAGS (SA_ONSTACK | SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT)
#define KNOWN_FLAGS \
    (KERNEL_FLAGS | SA_SIGINFO | SA_NODEFER | SA_RESETHAND | SA_RESTORER | SA_EXPOSE_TAGBITS)
#define UNCATCHABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

THREAD_LOCAL struct action_table *vforked_actions;
static struct action_table process_actions;
static struct lock lock;
static void *receiver;
static bool retired;
static bool guards_first_process;

static struct action_table *table(void) {
    return vforked_actions ? vforked_actions : &process_actions;
}

/* A vforked child is alone with its table, and could be killed with the lock taken. */
void actions_lock(void) {
    if (!vforked_actions)
        lock_take(&lock);
}

void actions_unlock(void) {
    if (!vforked_actions)
        lock_release(&lock);
}

bool action_is_handler(const struct kernel_action *action) {
    return action->handler != (void *)SIG_DFL && action->handler != (void *)SIG_IGN;
}

bool signal_is_fatal(int signal) {
    const uint64_t harmless = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) |
                              SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) |
                              SIGNAL_BIT(SIGTTOU);
    return !(SIGNAL_BIT(signal) & (harmless | UNCATCHABLE));
}

uint64_t actions_always_received(void) {
    return FAULT_SIGNALS | (settings.threads ? SIGNAL_BIT(KICK_SIGNAL) : 0);
}

static bool needs_receiver(int signal, const struct kernel_action *action) {
    if (retired)
        return false;
    if (action_is_handler(action) || (SIGNAL_BIT(signal) & actions_always_received()))
        return true;
    /* The kernel shields the first process of a namespace from default actions, except for its own
     * faults. Those come again after the receiver; a trap would not. */
    return table()->guarding && action->handler == (void *)SIG_DFL && signal_is_fatal(signal) &&
           (control.pid != 1 || signal == SIGILL || signal == SIGFPE);
}

static long set_in_kernel(int signal, const struct kernel_action *action) {
    return SYS(rt_sigaction, signal, action, NULL, sizeof action->mask);
}

static long get(int signal, struct kernel_action *action) {
    if (!(table()->received & SIGNAL_BIT(signal)))
        return SYS(rt_sigaction, signal, NULL, action, sizeof action->mask);
    *action = table()->of[signal];
    return 0;
}

static long set(int signal, const struct kernel_action *action) {
    struct kernel_action real = *action;
    bool received = needs_receiver(signal, action);
    if (received) {
        /* Guarding a stack overflow takes the alternate stack. */
        unsigned long own_flags =
            SA_RESTART | (table()->guarding && signal == SIGSEGV ? SA_ONSTACK : 0);
        real = (struct kernel_action){
            .handler = receiver,
            .flags = (action_is_handler(action) ? action->flags & KERNEL_FLAGS : own_flags) |
                     SA_SIGINFO | SA_RESTORER |
                     (settings.threads && signal == KICK_SIGNAL ? SA_ONSTACK : 0) |
                     (SIGNAL_BIT(signal) & FAULT_SIGNALS ? SA_NODEFER : 0),
            .restorer = context_return,
            .mask = ~FAULT_SIGNALS,
        };
    }
    /* From one handler to the next, the kernel's action often stays the same. */
    bool same = received && (table()->received & SIGNAL_BIT(signal)) &&
                table()->kernel_flags[signal] == real.flags;

    long result = same ? 0 : set_in_kernel(signal, &real);
    if (result == 0) {
        table()->kernel_flags[signal] = real.flags;
        table()->of[signal] = *action;
        table()->received &= ~SIGNAL_BIT(signal);
        table()->received |= received ? SIGNAL_BIT(signal) : 0;
    }
    return result;
}

void actions_take_back(uint64_t signals) {
    actions_lock();
    for (int signal = 1; signal < _NSIG; signal++) {
        struct kernel_action action = {0};
        /* Setting any other action anew could discard a pending signal. */
        if ((signals & SIGNAL_BIT(signal)) && !get(signal, &action) &&
            needs_receiver(signal, &action))
            set(signal, &action);
    }
    actions_unlock();
}

void actions_hand_over(uint64_t signals) {
    actions_lock();
    for (int signal = 1; signal < _NSIG; signal++)
        if (signals & table()->received & SIGNAL_BIT(signal))
            set_in_kernel(signal, &table()->of[signal]);
    table()->received &= ~signals;
    actions_unlock();
}

void actions_hand_over_ignored(void) {
    uint64_t ignored = 0;
    for (int signal = 1; signal < _NSIG; signal++)
        ignored |= table()->of[signal].handler == (void *)SIG_IGN ? SIGNAL_BIT(signal) : 0;
    actions_hand_over(ignored);
}

void actions_retire(void) {
    STORE(retired, true);
    actions_hand_over(~UINT64_C(0));
}

void actions_start(void (*signal_receiver)(int, siginfo_t *, void *)) {
    receiver = (void *)signal_receiver;
    actions_take_back(actions_always_received());
}

void actions_guard(void) {
    if (LOAD(process_actions.guarding))
        return;
    STORE(process_actions.guarding, true);
    STORE(guards_first_process, control.pid == 1);
    actions_take_back(~UNCATCHABLE);
}

void actions_forked(void) {
    if (guards_first_process)
        actions_take_back(~UNCATCHABLE);
    guards_first_process = process_actions.guarding && control.pid == 1;
}

long actions_change(const struct call *call) {
    int signal = (int)call->arg[0];
    struct kernel_action wanted = {0};
    struct kernel_action before = {0};
    if (signal < 1 || signal >= _NSIG || call->arg[3] != sizeof wanted.mask)
        return call_now(call);
    if (call->arg[1] && !FETCH(wanted, call->arg[1]))
        return -EFAULT;
    wanted.flags &= KNOWN_FLAGS;
    wanted.mask &= ~UNCATCHABLE;
    actions_lock();
    long result = call->arg[2] || !call->arg[1] ? get(signal, &before) : 0;
    if (result == 0 && call->arg[1])
        result = set(signal, &wanted);
    actions_unlock();
    return result == 0 && call->arg[2] && !PUT(call->arg[2], before) ? -EFAULT : result;
}

struct kernel_action actions_take(int signal) {
    struct kernel_action action = {0};
    actions_lock();
    get(signal, &action);
    if (action_is_handler(&action) && (action.flags & SA_RESETHAND)) {
        struct kernel_action reset = action;
        reset.handler = (void *)SIG_DFL;
        set(signal, &reset);
    }
    actions_unlock();
    return action;
}

bool actions_guards(int signal) {
    return signal > 0 && signal < _NSIG &&
           (table()->received & SIGNAL_BIT(signal) & ~FAULT_SIGNALS) &&
           table()->of[signal].handler == (void *)SIG_DFL;
}

bool actions_restart_calls(int signal) {
    const struct kernel_action *action = &table()->of[signal];
    return !action_is_handler(action) || (action->flags & SA_RESTART);
}

void actions_copy(struct action_table *copy) {
    actions_lock();
    *copy = process_actions;
    actions_unlock();
}

void actions_cleared(void) {
    uint64_t received = table()->received;
    table()->received = 0;
    for (int signal = 1; signal < _NSIG; signal++)
        if ((received & SIGNAL_BIT(signal)) && table()->of[signal].handler == (void *)SIG_IGN)
            set(signal, &table()->of[signal]);
    actions_take_back(received);
}
