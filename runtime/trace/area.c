#include "trace/area.h"

#include "base/hash.h"
#include "base/sys.h"
#include "base/text.h"
#include "process/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define MOST_PROBES 64
#define CRAMPED_BELOW (4UL << 30)
#define FEW_BLOCKS 256

struct recording *recording;
static int usable_blocks;

bool area_is_cramped(void) {
    struct rlimit limit = {0};
    SYS(prlimit64, 0, RLIMIT_AS, NULL, &limit);
    return limit.rlim_cur < CRAMPED_BELOW;
}

bool area_attach(const char *path) {
    long fd = SYS(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    uint64_t magic = 0;
    usable_blocks = area_is_cramped() ? FEW_BLOCKS : RECORDING_BLOCKS;
    size_t size = offsetof(struct recording, blocks) + usable_blocks * sizeof(struct tally_block);
    bool is_ours =
        SYS(pread64, fd, &magic, sizeof magic, 0) == sizeof magic && magic == RECORDING_MAGIC;
    long address =
        is_ours ? SYS(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : -EINVAL;
    SYS(close, fd);
    if (!sys_failed(address))
        recording = (struct recording *)address;
    return recording;
}

static void describe_module(struct recorded_module *module, const char *path, uint64_t stamp) {
    size_t size = text_length(path) + 1;
    if (LOAD(recording->path_bytes) >= RECORDING_PATH_BYTES)
        return;
    size_t offset = __atomic_fetch_add(&recording->path_bytes, size, __ATOMIC_RELAXED) + 1UL;
    if (offset + size > RECORDING_PATH_BYTES)
        return;
    arch_copy(recording->paths + offset, path, size);
    module->stamp = stamp;
    STORE(module->path, offset);
}

unsigned area_module(const char *path, uint64_t stamp) {
    uint64_t hash = stamp;
    for (const char *at = path; *at; at++)
        hash = hash_mix(hash, *at);
    hash |= UINT64_C(1) << 63;
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        unsigned number = (hash + probe) % (RECORDING_MODULES - 1) + 1;
        struct recorded_module *module = &recording->modules[number];
        uint64_t found = 0;
        if (__atomic_compare_exchange_n(&module->hash, &found, hash, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            describe_module(module, path, stamp);
        if (!found || found == hash)
            return number;
    }
    return 0;
}

/* A store into a full file system would be a SIGBUS. A filter might kill for asking. */
static bool has_memory(int block) {
    if (block < RECORDING_READY_BLOCKS)
        return true;
    return !LOAD(process_has_filter) && !LOAD(process_added_filter) &&
           !SYS(madvise, &recording->blocks[block], sizeof(struct tally_block),
                MADV_POPULATE_WRITE);
}

int area_claim_block(uint64_t owner) {
    for (int block = 0; block < usable_blocks; block++) {
        uint64_t vacant = 0;
        if (LOAD(recording->owners[block]))
            continue;
        if (!has_memory(block))
            break;
        if (__atomic_compare_exchange_n(&recording->owners[block], &vacant, owner, false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return block;
    }
    return -1;
}
