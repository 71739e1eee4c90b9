/* A program or a library, by its ELF segments. */
#pragma once

#include "sites.h"

#include <elf.h>

struct module {
    const Elf64_Phdr *segments;
    size_t count;
    uintptr_t bias;
    const uint8_t *file; /* a view of its file, while not all of it is mapped; or NULL */
};

static inline bool segment_is_code(const Elf64_Phdr *segment) {
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

/* The loader would write into instructions that have moved. */
bool module_relocates_code(const struct module *module);

struct code module_code(const struct module *module, const Elf64_Phdr *segment);
