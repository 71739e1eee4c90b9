#include "fuse/files/mappings.h"

#include "calls/calls.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#define MOST_MAPPINGS 256
#define MOST_MAPPED_BYTES (8 * LARGEST_MAPPING)

struct mapping {
    struct file *file;
    uintptr_t address;
    size_t bytes;
    long flags;
    bool in_use; /* by the program */
};

unsigned mappings_kept;
static struct mapping mappings[MOST_MAPPINGS];
static size_t mapped_bytes;

static size_t whole_pages(size_t bytes) {
    return (bytes + PAGE_BYTES - 1) & -PAGE_BYTES;
}

/* One that is in use becomes the program's for good. */
static void let_go(struct mapping *mapping) {
    if (!mapping->in_use)
        pages_unmap((void *)mapping->address, mapping->bytes);
    mapped_bytes -= mapping->bytes;
    *mapping = mappings[mappings_kept - 1];
    STORE(mappings_kept, mappings_kept - 1);
}

static long reuse(const struct file *file, size_t bytes, long flags) {
    for (struct mapping *mapping = mappings; mapping < mappings + mappings_kept; mapping++) {
        if (mapping->file == file && !mapping->in_use && mapping->bytes == bytes &&
            mapping->flags == flags) {
            mapping->in_use = true;
            files_credit += 2;
            COUNT(mappings_saved);
            return (long)mapping->address;
        }
    }
    return 0;
}

long mappings_map(struct file *file, const struct call *call) {
    size_t bytes = whole_pages(call->arg[1]);
    long flags = call->arg[3];
    if (!mapping_may_be_kept(call->arg)) {
        mappings_before(call);
        __atomic_add_fetch(&file->mapped, 1, __ATOMIC_RELAXED);
        return call_pass(call);
    }
    lock_take(&files_lock);
    __atomic_add_fetch(&file->mapped, 1, __ATOMIC_RELAXED);
    long address = reuse(file, bytes, flags);
    if (!address) {
        address = call_now(call);
        if (!sys_failed(address) && mappings_kept < MOST_MAPPINGS &&
            mapped_bytes + bytes <= MOST_MAPPED_BYTES) {
            mappings[mappings_kept] = (struct mapping){file, address, bytes, flags, true};
            STORE(mappings_kept, mappings_kept + 1);
            mapped_bytes += bytes;
        }
    }
    lock_release(&files_lock);
    return address;
}

bool mappings_before(const struct call *call) {
    if (!LOAD(mappings_kept) || (call->number == SYS_mmap && !call->arg[0]))
        return false;
    /* Only these name one range, in their first two arguments. */
    bool ranged = (facts_of(call->number).traits & MAPS_MEMORY) && call->number != SYS_shmat &&
                  !(call->number == SYS_mremap && (call->arg[3] & MREMAP_FIXED));
    uintptr_t start = ranged ? call->arg[0] : 0;
    size_t bytes = ranged ? whole_pages(call->arg[1]) : SIZE_MAX;
    bool saved = false;
    lock_take(&files_lock);
    for (unsigned i = mappings_kept; i-- > 0 && !saved;) {
        struct mapping *mapping = &mappings[i];
        saved = call->number == SYS_munmap && mapping->in_use && mapping->address == start &&
                mapping->bytes == bytes;
        if (saved) {
            mapping->in_use = false;
            __atomic_sub_fetch(&mapping->file->mapped, 1, __ATOMIC_RELAXED);
        } else if (mapping->address - start < bytes || start - mapping->address < mapping->bytes) {
            let_go(mapping);
        }
    }
    lock_release(&files_lock);
    COUNT_MANY(mappings_saved, saved);
    return saved;
}

void mappings_before_fork(void) {
    for (unsigned i = mappings_kept; i-- > 0;)
        if (mappings[i].in_use)
            let_go(&mappings[i]);
}

void mappings_make_view(struct file *file) {
    struct stat status = {0};
    struct statfs system = {0};
    /* Reads through a mapping leave the access time alone. */
    if (SYS(fstat, file->fd, &status) || SYS(fstatfs, file->fd, &system) ||
        !(system.f_flags & (ST_RELATIME | ST_NOATIME)))
        return;
    size_t bytes = whole_pages(status.st_size);
    if (bytes > LARGEST_MAPPING || mapped_bytes + bytes > MOST_MAPPED_BYTES)
        return;
    long view = SYS(mmap, 0, bytes, PROT_READ, MAP_SHARED, file->fd, 0);
    if (sys_failed(view))
        return;
    mapped_bytes += bytes;
    file->view_bytes = status.st_size;
    STORE(file->view, (const char *)view);
}

void mappings_drop(struct file *file) {
    for (unsigned i = mappings_kept; i-- > 0;)
        if (mappings[i].file == file)
            let_go(&mappings[i]);
    if (file->view) {
        pages_unmap((void *)file->view, file->view_bytes);
        mapped_bytes -= whole_pages(file->view_bytes);
    }
    file->view = NULL;
    file->reads = 0;
    file->mapped = 0;
}
