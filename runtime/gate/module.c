#include "gate/module.h"

static const Elf64_Phdr *find_segment(const struct module *module, uint32_t type) {
    for (size_t i = 0; i < module->count; i++)
        if (module->segments[i].p_type == type)
            return &module->segments[i];
    return NULL;
}

static const uint8_t *contents(const struct module *module, const Elf64_Phdr *segment) {
    return module->file ? module->file + segment->p_offset
                        : (const uint8_t *)(module->bias + segment->p_vaddr);
}

bool module_relocates_code(const struct module *module) {
    const Elf64_Phdr *dynamic = find_segment(module, PT_DYNAMIC);
    if (!dynamic || !module->file)
        return false;
    for (const Elf64_Dyn *entry = (const void *)contents(module, dynamic); entry->d_tag; entry++)
        if (entry->d_tag == DT_TEXTREL ||
            (entry->d_tag == DT_FLAGS && (entry->d_un.d_val & DF_TEXTREL)))
            return true;
    return false;
}

struct code module_code(const struct module *module, const Elf64_Phdr *segment) {
    const uint8_t *start = (const uint8_t *)(module->bias + segment->p_vaddr);
    struct code code = {start, start + segment->p_filesz, {0}};
    const Elf64_Phdr *unwind = find_segment(module, PT_GNU_EH_FRAME);
    if (unwind) {
        const uint8_t *header = contents(module, unwind);
        code.functions =
            functions_open(header, (intptr_t)(module->bias + unwind->p_vaddr - (uintptr_t)header));
    }
    return code;
}
