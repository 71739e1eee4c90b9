/* Why a process is not accelerated. */
#pragma once

/* X(name, explanation that follows "because") */
#define FERRY_REASONS(X)                                                                    \
    X(none, "")                                                                             \
    X(static_binary, "it is statically linked")                                             \
    X(foreign_libc, "it does not use this system's glibc")                                  \
    X(foreign_machine, "it is not an x86-64 program")                                       \
    X(go_binary, "it is a Go program")                                                      \
    X(sanitizer, "it is built with a sanitizer")                                            \
    X(privileged, "it is setuid, setgid or has file capabilities")                          \
    X(write_execute_denied, "its code may not be rewritten (MemoryDenyWriteExecute)")       \
    X(inherited_filter, "its seccomp filter forbids calls that Ferry needs")                \
    X(sandboxed, "it has sandboxed itself")                                                 \
    X(late_start, "it had threads before Ferry started")                                    \
    X(foreign_threads, "it runs threads that glibc did not create")                         \
    X(uncaught_site, "it has system call instructions that Ferry cannot catch")             \
    X(generated_code, "it generates code at run time")                                      \
    X(own_ring, "it uses io_uring itself, for more than reading and writing files")         \
    X(private_descriptors, "its threads and processes share descriptors in an unusual way") \
    X(profiled, "`ferry profile` is recording it")                                          \
    X(out_of_reach, "it could not read Ferry's library")                                    \
    X(forks_in_vfork, "a child of its vfork has forked")                                    \
    X(invalid_setting, "one of its FERRY_ variables is not valid in this version")          \
    X(no_memory, "there was no memory for Ferry")

enum reason {
#define X(name, explanation) REASON_##name,
    FERRY_REASONS(X)
#undef X
        REASON_COUNT
};

static inline const char *reason_explanation(enum reason reason) {
    static const char *const explanations[] = {
#define X(name, explanation) explanation,
        FERRY_REASONS(X)
#undef X
    };
    return (unsigned)reason < REASON_COUNT ? explanations[reason] : "of an unknown reason";
}
