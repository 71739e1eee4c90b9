#include "trace/sites.h"

#include "base/text.h"
#include "rules/wrappers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#define MOST_FRAMES 64

_Static_assert(sizeof(struct step) <= sizeof((struct map_entry){0}).value, "it is a map's value");

uint32_t sites_unloads;
unsigned program_module;

unsigned sites_module(const char *path) {
    char whole[PATH_MAX];
    struct writer writer = WRITER(whole);
    long length =
        *path == '/' ? 0 : SYS(readlinkat, AT_FDCWD, "/proc/self/cwd", whole, sizeof whole / 2);
    if (length > 0) {
        writer.at += length;
        write_text(&writer, "/");
    }
    write_text(&writer, path);
    struct stat status = {0};
    SYS(newfstatat, AT_FDCWD, path, &status, 0);
    return area_module(whole,
                       file_stamp(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
}

void sites_start(void) {
    char path[PATH_MAX] = "";
    /* A program that was given to the loader as an argument has no other name than this. */
    bool known = getauxval(AT_BASE) &&
                 SYS(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1) > 0;
    program_module = sites_module(known ? path : (const char *)getauxval(AT_EXECFN));
}

struct lesson {
    uintptr_t address;
    bool is_first;
    struct step step;
};

static void study(void *argument) {
    struct lesson *lesson = argument;
    struct step *step = &lesson->step;
    struct dl_find_object object;
    if (_dl_find_object((char *)lesson->address - 1, &object))
        return;
    const struct link_map *module = object.dlfo_link_map;
    step->site.part.module = *module->l_name ? sites_module(module->l_name) : program_module;
    step->site.part.address = step->site.part.module ? lesson->address - module->l_addr : 0;
    step->in_loader = module->l_addr == _r_debug.r_ldbase;
    step->in_wrapper = step->in_loader || module_is_wrapper(module->l_name);
    if (step->in_wrapper && !frame_rule_find(object.dlfo_eh_frame, lesson->address, &step->rule) &&
        lesson->is_first)
        step->rule = LEAF_RULE;
}

static struct step step_at(struct steps *steps, uintptr_t address, bool is_first) {
    struct step *known = map_find(&steps->map, address);
    if (known)
        return *known;
    struct lesson lesson = {.address = address, .is_first = is_first};
    known = address && call_library(study, &lesson) ? map_add(&steps->map, address) : NULL;
    if (known)
        *known = lesson.step;
    return lesson.step;
}

union node_key sites_walk(struct steps *steps, const struct origin *origin, long number) {
    uint32_t unloads = LOAD(sites_unloads);
    if (steps->unloads != unloads)
        map_clear(&steps->map);
    steps->unloads = unloads;
    struct origin frame = *origin;
    struct step first = step_at(steps, frame.address, true);
    struct step step = first;
    if (first.in_loader && number == SYS_munmap)
        __atomic_add_fetch(&sites_unloads, 1, __ATOMIC_RELEASE);
    for (int depth = 0; step.in_wrapper; depth++) {
        /* libc makes some calls for itself, as when a thread starts. */
        if (depth == MOST_FRAMES || !frame_leave(&frame, step.rule, depth == 0))
            return first.site;
        step = step_at(steps, frame.address, false);
    }
    return step.site.word ? step.site : first.site;
}
