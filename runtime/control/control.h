/*
 * The block through which `ferry stat`, `off` and `on` reach a live process. They read and write
 * it as a debugger would, so the kernel decides who may.
 */
#pragma once

#include <stdint.h>

#define FERRY_PRELOAD_NAME "libferry-preload.so"
#define CONTROL_MAGIC UINT64_C(0x4c54435952524546)
#define CONTROL_VERSION 1 /* covers this block, struct family and the lists of names */

/* Found by its first two fields, in a writable mapping of the preloaded library's file. No version
 * may move those up to `reason`, so that a server can still be switched off after an upgrade. */
struct control {
    uint64_t magic;
    uint64_t address; /* of this block */
    uint32_t version;
    uint32_t off;      /* the one field that is written from outside */
    uint32_t reason;   /* enum reason: why nothing is accelerated */
    uint32_t engine;   /* enum engine: ENGINE_AUTO until the process has had to choose */
    uint32_t disabled; /* a bit for each enum optimisation */
    int32_t pid;       /* as in this process's counter slots */
    uint64_t family;   /* address of the struct family, or 0 */
};
