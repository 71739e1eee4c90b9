/* A library for plugin_host.c. */
#include <unistd.h>

int enter(void) {
    return getsid(0) < 0; /* enter */
}
