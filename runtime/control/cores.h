/* The cores that a thread may use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MOST_CORES 1024 /* in a list */

struct cores {
    uint64_t bits[MOST_CORES / 64];
};

#ifdef __cplusplus
extern "C" {
#endif

/* How many it can keep busy, by its affinity and its cgroups' quotas. */
unsigned usable_cores(unsigned most);

/* A list such as "2,4-7". False if it is malformed or empty. */
bool cores_parse(struct cores *cores, const char *list);

/* Whether it could move to each of them. It finds out by trying. */
bool cores_exist(const struct cores *cores);

#ifdef __cplusplus
}
#endif

static inline bool cores_have(const struct cores *cores, unsigned core) {
    return cores->bits[core / 64] >> core % 64 & 1;
}

static inline void cores_add(struct cores *cores, unsigned core) {
    cores->bits[core / 64] |= UINT64_C(1) << core % 64;
}
