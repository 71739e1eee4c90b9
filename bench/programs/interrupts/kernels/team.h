/* What the kernels share: `KERNEL THREADS` runs that many threads, which meet at barriers. A
 * kernel's output does not depend on their number. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_THREADS 64

struct range {
    size_t begin;
    size_t end;
};

/* Each kernel defines these. The last prints the result, and says whether it is right. */
void kernel_prepare(void);
void kernel_work(int thread);
bool kernel_verify(void);

int team_size(void);
struct range team_share(int thread, size_t count);

/* Returns true in one of the threads. */
bool team_wait(void);

/* Random bits that depend only on `index`. */
static inline uint64_t random_at(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline double fraction_at(uint64_t index) {
    return (double)(random_at(index) >> 11) * 0x1p-53;
}
