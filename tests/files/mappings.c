/* Whatever a program does to one mapping of a file, the next one is as good as new. */
#include "files/page.h"
#include "support/records.h"

#include <sys/mman.h>

#define MEMORY_PAGE 4096L
#define MAPPED_SIZE ((3 * MEMORY_PAGE) - 100)
#define MAPPED_FILE "records"

static char *map_part(void *address, long length, int flags, off_t offset) {
    int file = MUST(open(MAPPED_FILE, O_RDONLY));
    char *bytes = mmap(address, length, PROT_READ, flags, file, offset);
    CHECK(bytes != MAP_FAILED);
    MUST(close(file));
    check_records(bytes, offset, length);
    return bytes;
}

static char *map_whole(int flags) {
    return map_part(NULL, MAPPED_SIZE, flags, 0);
}

static void warm_up_mapping(int flags) {
    for (int look = 0; look < WARM_UP_LOOKS; look++)
        MUST(munmap(map_whole(flags), MAPPED_SIZE));
}

static char *create_warm_mapping(int flags) {
    MUST(close(create_records_file(MAPPED_FILE, MAPPED_SIZE)));
    warm_up_mapping(flags);
    return map_whole(flags);
}

static char *map_marked_memory(void *address, int flags) {
    char *bytes = mmap(address, MAPPED_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    CHECK(bytes != MAP_FAILED);
    CHECK_EQUAL(*bytes, 0);
    *bytes = '!';
    return bytes;
}

/* Nothing that Ferry does later may unmap or reuse memory that has become the program's. */
static void expect_mark_to_last(const char *marked) {
    warm_up_mapping(MAP_SHARED);
    MUST(chmod(MAPPED_FILE, 0400));
    warm_up_mapping(MAP_SHARED);
    go_idle();
    CHECK_EQUAL(*marked, '!');
}

SOLO_SCENARIO(two_mappings_at_once) {
    char *first = create_warm_mapping(MAP_SHARED);
    char *second = map_whole(MAP_SHARED);
    CHECK(first != second);
    MUST(munmap(first, MAPPED_SIZE));
    check_records(second, 0, MAPPED_SIZE);
}

SOLO_SCENARIO(other_parts_and_places) {
    MUST(munmap(create_warm_mapping(MAP_SHARED), MAPPED_SIZE));
    map_part(NULL, MAPPED_SIZE - MEMORY_PAGE, MAP_SHARED, MEMORY_PAGE);
    char *place = map_marked_memory(NULL, 0);
    CHECK(map_part(place, MAPPED_SIZE, MAP_SHARED | MAP_FIXED, 0) == place);
    int file = MUST(open(MAPPED_FILE, O_RDONLY));
    CHECK_FAILS(mmap(NULL, MAPPED_SIZE, PROT_WRITE, MAP_SHARED, file, 0), EACCES);
    CHECK_FAILS(mprotect(map_whole(MAP_SHARED), MAPPED_SIZE, PROT_WRITE), EACCES);
}

SOLO_SCENARIO(mapping_made_writable) {
    char *bytes = create_warm_mapping(MAP_PRIVATE);
    MUST(mprotect(bytes, MAPPED_SIZE, PROT_READ | PROT_WRITE));
    bytes[MEMORY_PAGE] = '!';
    MUST(munmap(bytes, MAPPED_SIZE));
    warm_up_mapping(MAP_PRIVATE);
}

SOLO_SCENARIO(mapping_made_unreadable) {
    char *bytes = create_warm_mapping(MAP_SHARED);
    MUST(mprotect(bytes + MEMORY_PAGE, MEMORY_PAGE, PROT_NONE));
    MUST(munmap(bytes, MAPPED_SIZE));
    warm_up_mapping(MAP_SHARED);
}

SOLO_SCENARIO(mapping_partly_unmapped) {
    char *bytes = create_warm_mapping(MAP_SHARED);
    MUST(munmap(bytes + MEMORY_PAGE, MEMORY_PAGE));
    CHECK_FAILS(msync(bytes + MEMORY_PAGE, MEMORY_PAGE, MS_ASYNC), ENOMEM);
    check_records(bytes, 0, MEMORY_PAGE);
    MUST(munmap(bytes, MAPPED_SIZE));
    warm_up_mapping(MAP_SHARED);
}

SOLO_SCENARIO(mapping_moved) {
    char *bytes = create_warm_mapping(MAP_SHARED);
    char *place = map_marked_memory(NULL, 0);
    CHECK(mremap(bytes, MAPPED_SIZE, MAPPED_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place);
    warm_up_mapping(MAP_SHARED);
    check_records(place, 0, MAPPED_SIZE);
}

SOLO_SCENARIO(mapping_replaced) {
    expect_mark_to_last(map_marked_memory(create_warm_mapping(MAP_SHARED), MAP_FIXED));
}

static void reuse_unmapped_place(struct stage *stage) {
    char *bytes = create_warm_mapping(MAP_SHARED);
    MUST(munmap(bytes, MAPPED_SIZE));
    expect_mark_to_last(map_marked_memory(bytes, stage->variant));
}

SCENARIO(place_taken_by_force, reuse_unmapped_place, stand_by, .variant = MAP_FIXED)
SCENARIO(place_taken_if_free, reuse_unmapped_place, stand_by, .variant = MAP_FIXED_NOREPLACE)

SOLO_SCENARIO(place_unmapped_twice) {
    char *bytes = create_warm_mapping(MAP_SHARED);
    MUST(munmap(bytes, MAPPED_SIZE));
    MUST(munmap(bytes, MAPPED_SIZE));
    warm_up_mapping(MAP_SHARED);
}

SOLO_SCENARIO(mapping_outlives_file_and_fork) {
    char *bytes = create_warm_mapping(MAP_SHARED);
    replace_page(MAPPED_FILE, PAGE_TEXT);
    warm_up_page(MAPPED_FILE, PAGE_TEXT);
    pid_t child = MUST(fork());
    go_idle();
    check_records(bytes, 0, MAPPED_SIZE);
    if (child == 0)
        _exit(0);
    expect_child_end(child, 0);
}
