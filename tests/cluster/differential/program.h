/* What a generated function is given. The file is built twice, with TABLE naming each build. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define HEAP_BYTES 131072
#define RECORDS 256

struct record {
    char *data;
    size_t size;
    struct record *next;
    int tag;
};

struct world {
    int out;
    int in;
    FILE *stream;
    char *heap;
    struct record *records; /* also a list */
    char *unreadable;
    char *kernel_address;
    size_t huge;
    long sent; /* the sum of what the writes returned */
};

struct function {
    /* Returns a digest of every result, errno and variable that it saw. */
    unsigned long (*run)(struct world *);
    bool stops; /* at the first write that is not whole */
    bool copies;
};

#ifdef __cplusplus
extern "C" {
#endif
extern const struct function plain[], clustered[]; /* end with a null function */
unsigned long digest(unsigned long hash, __attribute__((noescape)) const void *bytes, size_t size);
void escape(void *bytes);
#ifdef __cplusplus
}
#endif
