/* Facts about this host that the runtime acts on and the command explains. */
#pragma once

#include <stdbool.h>

/* A send costs about this much more through the ring, so it pays where a crossing is dearer. */
#define RING_BREAK_EVEN_NS 300

#ifdef __cplusplus
extern "C" {
#endif

/* The time of an empty system call, measured now. */
long host_crossing_ns(void);

bool host_has_seccomp_filter(void);

/* Whether this process may rewrite its code. */
bool host_allows_rewriting(void);

/* Whether AppArmor, SELinux or the like has rules for this process. */
bool host_confines_process(void);

/* The number in a file under /proc/sys. */
long host_number(const char *path, long otherwise);

/* Whether net.ipv4.tcp_notsent_lowat gives every socket a low-water mark. */
bool host_has_low_water_mark(void);

/* Whether the seccomp filter, if there is one, allows every call that Ferry adds. They are tried
 * in a throwaway child, because a filter may kill. */
bool host_filter_allows_ferry(void);

/* The same for the further calls that carriers add. */
bool host_filter_allows_threads(void);

/* The same for a filter, a struct sock_fprog, that is about to be installed. */
bool host_filter_would_allow_ferry(const void *filter);

#ifdef __cplusplus
}
#endif
