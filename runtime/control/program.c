#include "control/program.h"

#include "base/sys.h"
#include "base/text.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#define SCRIPT_DEPTH 5 /* the kernel's limit */
#define MOST_ENTRIES 128
#define GO_BUILD_ID_NOTE 4

/* The first bytes of a program, later reused for the strings that it names. */
union start {
    Elf64_Ehdr elf;
    char text[256];
};

static bool read_at(long fd, void *to, size_t size, uint64_t offset) {
    return SYS(pread64, fd, to, size, offset) == (long)size;
}

static const char *text_at(long fd, union start *buffer, uint64_t offset) {
    long length = SYS(pread64, fd, buffer->text, sizeof buffer->text - 1, offset);
    buffer->text[length > 0 ? length : 0] = '\0';
    return buffer->text;
}

static bool has_go_note(long fd, const Elf64_Phdr *segment) {
    struct {
        Elf64_Nhdr header;
        char name[4];
    } note = {0};
    uint64_t at = 0;
    for (int i = 0; i < MOST_ENTRIES && at + sizeof note <= segment->p_filesz; i++) {
        if (!read_at(fd, &note, sizeof note, segment->p_offset + at))
            return false;
        if (note.header.n_type == GO_BUILD_ID_NOTE && text_equal(note.name, "Go"))
            return true;
        at += sizeof note.header + ((note.header.n_namesz + 3UL) & ~3UL) +
              ((note.header.n_descsz + 3UL) & ~3UL);
    }
    return false;
}

/* A sanitizer's runtime is the first library that a program needs, and aborts if it is not. */
static bool needs_sanitizer(long fd, const Elf64_Phdr *dynamic, uint64_t base,
                            union start *buffer) {
    uint64_t strings = 0;
    uint64_t first_needed = 0;
    Elf64_Dyn entry = {0};
    for (int i = 0; i < MOST_ENTRIES && !(strings && first_needed); i++) {
        if (!read_at(fd, &entry, sizeof entry, dynamic->p_offset + i * sizeof entry) ||
            entry.d_tag == DT_NULL)
            return false;
        if (entry.d_tag == DT_STRTAB)
            strings = entry.d_un.d_ptr - base;
        if (entry.d_tag == DT_NEEDED && !first_needed)
            first_needed = entry.d_un.d_val;
    }
    const char *name = text_at(fd, buffer, strings + first_needed);
    return text_after(name, "libasan.") || text_after(name, "libtsan.") ||
           text_after(name, "liblsan.") || text_after(name, "libclang_rt.");
}

static enum reason elf_obstacle(long fd, union start *start) {
    if (start->elf.e_ident[EI_CLASS] != ELFCLASS64 || start->elf.e_machine != ELF_MACHINE)
        return REASON_foreign_machine;
    uint64_t table = start->elf.e_phoff;
    int count = SMALLER(start->elf.e_phnum, MOST_ENTRIES);
    /* The loader has no loader of its own, but honours LD_PRELOAD when it is run by name. */
    bool has_loader = false;
    bool is_library = start->elf.e_type == ET_DYN;
    uint64_t base = 0;
    for (int i = 0; i < count; i++) {
        Elf64_Phdr segment = {0};
        if (!read_at(fd, &segment, sizeof segment, table + i * sizeof segment))
            return REASON_none;
        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            base = segment.p_vaddr;
        if (segment.p_type == PT_NOTE && has_go_note(fd, &segment))
            return REASON_go_binary;
        if (segment.p_type == PT_DYNAMIC && needs_sanitizer(fd, &segment, base, start))
            return REASON_sanitizer;
        if (segment.p_type == PT_DYNAMIC && is_library && !has_loader) {
            Elf64_Dyn first = {0};
            has_loader =
                read_at(fd, &first, sizeof first, segment.p_offset) && first.d_tag == DT_SONAME;
        }
        if (segment.p_type == PT_INTERP) {
            if (!same_file(text_at(fd, start, segment.p_offset), GLIBC_LOADER))
                return REASON_foreign_libc;
            has_loader = true;
        }
    }
    return has_loader ? REASON_none : REASON_static_binary;
}

static bool gains_privilege(long fd, const struct stat *status) {
    if ((status->st_mode & S_ISUID) && status->st_uid != SYS(getuid))
        return true;
    if ((status->st_mode & S_ISGID) && status->st_gid != SYS(getgid))
        return true;
    return SYS(getuid) != 0 && SYS(fgetxattr, fd, "security.capability", NULL, 0) > 0;
}

static const char *interpreter_of(char *line) {
    while (*line == ' ' || *line == '\t')
        line++;
    char *end = line;
    while (*end && *end != ' ' && *end != '\t' && *end != '\n')
        end++;
    *end = '\0';
    return line;
}

enum reason program_obstacle(int directory, const char *path) {
    union start start = {0};
    for (int depth = 0; depth < SCRIPT_DEPTH; depth++) {
        /* Opening a device or a FIFO has effects, so look first. */
        struct stat status = {0};
        if (SYS(newfstatat, directory, path, &status, AT_EMPTY_PATH) || !S_ISREG(status.st_mode))
            return REASON_none;
        long fd = *path ? SYS(openat, directory, path, O_RDONLY | O_CLOEXEC) : directory;
        if (fd < 0)
            return REASON_none;
        text_at(fd, &start, 0);
        enum reason reason = REASON_none;
        bool is_script = text_after(start.text, "#!");
        if (text_after(start.text, ELFMAG)) {
            reason = elf_obstacle(fd, &start);
            if (!reason && gains_privilege(fd, &status))
                reason = REASON_privileged;
        }
        if (fd != directory)
            SYS(close, fd);
        if (!is_script)
            return reason;
        directory = AT_FDCWD;
        path = interpreter_of(start.text + 2);
    }
    return REASON_none;
}
