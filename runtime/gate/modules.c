#include "gate/modules.h"

#include "base/text.h"
#include "fuse/fuse.h"
#include "gate/library.h"
#include "gate/module.h"
#include "gate/retire.h"
#include "patch.h"
#include "process/process.h"
#include "site_table.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

static struct code loader;

static enum reason patch_segment(const struct module *module, const Elf64_Phdr *segment) {
    if (!(segment->p_flags & PF_R))
        return REASON_uncaught_site;
    bool writable = segment->p_flags & PF_W;
    struct code code = module_code(module, segment);
    enum reason reason = patch_code(&code, !writable && !module_relocates_code(module));
    if (writable && !reason)
        process_step_aside(REASON_generated_code);
    return reason;
}

static bool holds(const struct code *code, const void *address) {
    return (const uint8_t *)address >= code->start && (const uint8_t *)address < code->end;
}

static int patch_loaded(struct dl_phdr_info *loaded, size_t size, void *unused) {
    (void)size, (void)unused;
    struct module module = {loaded->dlpi_phdr, loaded->dlpi_phnum, loaded->dlpi_addr, NULL};
    if (text_find(loaded->dlpi_name, "/libZydis."))
        decoder_path = loaded->dlpi_name;
    for (const Elf64_Phdr *segment = module.segments; segment < module.segments + module.count;
         segment++) {
        if (!segment_is_code(segment))
            continue;
        struct code code = module_code(&module, segment);
        if (holds(&code, gate_entry)) {
            write_text(&WRITER(preload_path), loaded->dlpi_name);
            site_table_load(preload_path);
            continue;
        }
        if (holds(&code, (const void *)getauxval(AT_SYSINFO_EHDR)))
            continue;
        if (module.bias == _r_debug.r_ldbase)
            loader = code;
        enum reason reason = patch_segment(&module, segment);
        if (reason)
            return (int)reason;
    }
    return 0;
}

enum reason modules_start(void) {
    /* Another namespace, of an auditing library, has a libc that cannot be listed from here. */
    if (_r_debug.r_version > 1)
        return REASON_uncaught_site;
    return (enum reason)dl_iterate_phdr(patch_loaded, NULL);
}

struct mapping {
    const struct call *call;
    uintptr_t address;
    const uint8_t *file;
    enum reason reason;
};

/* The loader has checked the file's headers. */
static void patch_mapping(void *argument) {
    struct mapping *mapping = argument;
    const Elf64_Ehdr *header = (const void *)mapping->file;
    struct module module = {(const void *)(mapping->file + header->e_phoff), header->e_phnum, 0,
                            mapping->file};
    for (const Elf64_Phdr *segment = module.segments; segment < module.segments + module.count;
         segment++) {
        if (segment_is_code(segment) &&
            (segment->p_offset & -PAGE_BYTES) == (size_t)mapping->call->arg[5]) {
            module.bias = mapping->address - (segment->p_vaddr & -PAGE_BYTES);
            mapping->reason = patch_segment(&module, segment);
            return;
        }
    }
}

static long map_library_code(const struct call *call) {
    long address = fuse_call(call);
    if (sys_failed(address))
        return address;
    struct mapping mapping = {call, address, NULL, REASON_uncaught_site};
    struct stat status = {0};
    SYS(newfstatat, call->arg[4], "", &status, AT_EMPTY_PATH);
    long file = SYS(mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, call->arg[4], 0);
    if (!sys_failed(file)) {
        mapping.file = (const uint8_t *)file;
        call_library(patch_mapping, &mapping);
        pages_unmap((void *)file, status.st_size);
    }
    if (mapping.reason)
        gate_retire(mapping.reason);
    return address;
}

static bool makes_code(const struct call *call) {
    if (call->number == SYS_shmat)
        return call->arg[2] & SHM_EXEC;
    return (call->number == SYS_mmap || call->number == SYS_mprotect ||
            call->number == SYS_pkey_mprotect) &&
           (call->arg[2] & PROT_EXEC);
}

long modules_call(const struct gate_frame *frame) {
    const struct call *call = &frame->call;
    const void *start = (const void *)call->arg[0];
    bool maps = call->number == SYS_mmap;
    if (call->number == SYS_munmap || (maps && (call->arg[3] & MAP_FIXED)))
        patch_forget(start, call->arg[1]);
    /* These would bring the file's own code back, or move it away from its trampolines. */
    if ((call->number == SYS_mremap ||
         (call->number == SYS_madvise && call->arg[2] == MADV_DONTNEED)) &&
        patch_covers(start, call->arg[1]))
        gate_retire(REASON_uncaught_site);

    if (makes_code(call)) {
        if (maps && holds(&loader, frame->resume) && !(call->arg[3] & MAP_ANONYMOUS) &&
            !(call->arg[2] & PROT_WRITE))
            return map_library_code(call);
        fuse_stop(REASON_generated_code);
    }
    return fuse_call(call);
}
