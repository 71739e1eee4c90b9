/* ferry-sites LIBRARY: writes the table of this system's glibc beside Ferry's preloaded library. */
#include "gate/module.h"
#include "site_table.h"

#include <err.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void write_record(FILE *file, const struct code *code) {
    enum { CAPACITY = SITE_TABLE_BYTES / 2 / sizeof(struct site) };
    struct site_record *record = calloc(1, sizeof *record + CAPACITY * sizeof(struct site));
    if (!record)
        err(1, "calloc");
    long count = sites_find(code, record->sites, CAPACITY);
    for (long i = 0; i < count; i++) {
        struct site *site = &record->sites[i];
        site->address = (const uint8_t *)(site->address - code->start);
        site->island = (const uint8_t *)(site->island ? site->island - code->start : 0);
    }
    if (count > 0) {
        record->code_size = code->end - code->start;
        record->count = count;
        record->digest = site_record_digest(record, code);
        (void)fwrite(record, sizeof *record + count * sizeof(struct site), 1, file);
    }
    free(record);
}

static int write_module(struct dl_phdr_info *loaded, size_t size, void *file) {
    (void)size;
    const char *name = basename(loaded->dlpi_name);
    if (strcmp(name, LIBC_SO) != 0 && strcmp(name, LD_SO) != 0)
        return 0;
    struct module module = {loaded->dlpi_phdr, loaded->dlpi_phnum, loaded->dlpi_addr, NULL};
    for (const Elf64_Phdr *each = module.segments; each < module.segments + module.count; each++) {
        if (segment_is_code(each)) {
            struct code code = module_code(&module, each);
            write_record(file, &code);
        }
    }
    return 0;
}

int main(int argc, char **argv) {
    char *path = NULL;
    if (argc != 2 || asprintf(&path, "%s" SITE_TABLE_SUFFIX, argv[1]) < 0)
        errx(2, "usage: ferry-sites PATH/libferry-preload.so");
    /* In place, since a reader takes a part of a record for none. */
    FILE *file = fopen(path, "we");
    if (!file || fchmod(fileno(file), 0644))
        err(1, "cannot write %s", path);
    dl_iterate_phdr(write_module, file);
    if (ferror(file) || fclose(file))
        err(1, "cannot write %s", path);
    free(path);
    return 0;
}
