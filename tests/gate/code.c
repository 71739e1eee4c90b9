/* Finding and rewriting system call instructions. */
#include "cases.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void call_often(long (*call)(void)) {
    long parent = getppid();
    for (int i = 0; i < MANY; i++)
        CHECK_EQUAL(call(), parent);
}

static long enter_table_at_start(void) {
    return call_by_jump_table(0);
}

static long enter_table_midway(void) {
    return call_by_jump_table(1);
}

CASE(site_after_long_instruction) {
    call_often(call_after_long_instruction);
}

CASE(site_after_relative_load) {
    call_often(call_after_relative_load);
}

CASE(site_beside_padding) {
    call_often(call_beside_padding);
}

CASE(site_after_padding_that_runs) {
    call_often(call_through_padding);
}

CASE(site_after_jump_table) {
    call_often(enter_table_at_start);
}

CASE(site_with_no_room) {
    call_often(call_with_no_room);
}

CASE(site_entered_midway) {
    call_often(enter_table_midway);
}

CASE(trap_with_faults_blocked) {
    sigset_t all;
    sigfillset(&all);
    MUST(sigprocmask(SIG_BLOCK, &all, NULL));
    call_often(call_with_no_room);
}

CASE(lookalike_bytes_stay) {
    CHECK_EQUAL(number_with_syscall_bytes(), 0x00050f00);
    CHECK(!memcmp(table_in_code, "\x90\x0f\x05\x90", sizeof table_in_code));
}

static long mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    long bytes = 0;
    unsigned long start = 0;
    unsigned long end = 0;
    CHECK(maps);
    while (fscanf(maps, "%lx-%lx%*[^\n]", &start, &end) == 2)
        bytes += (long)(end - start);
    fclose(maps);
    return bytes;
}

CASE(library_loaded_again_and_again) {
    long before = 0;
    for (int round = 0; round < 500; round++) {
        void *library = dlopen("libgate-plugin.so", RTLD_NOW);
        CHECK(library);
        long (*call)(void) = (long (*)(void))dlsym(library, "call_after_long_instruction");
        CHECK_EQUAL(call(), getppid());
        CHECK(!dlclose(library));
        if (round == 10)
            before = mappings();
    }
    CHECK_BETWEEN(mappings() - before, 0, 256 * 1024);
}

CASE(site_in_loaded_library) {
    void *library = dlopen("libgate-plugin.so", RTLD_NOW);
    CHECK(library);
    call_often((long (*)(void))dlsym(library, "call_after_relative_load"));
}

CASE(library_without_unwind_information) {
    void *library = dlopen("libgate-plugin-without-unwind.so", RTLD_NOW);
    CHECK(library);
    call_often((long (*)(void))dlsym(library, "call_without_unwind_information"));
}

CASE(generated_code) {
    static const char code[] = "\xb8\x6e\x00\x00\x00\x0f\x05\xc3"; /* getppid */
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    memcpy(page, code, sizeof code);
    MUST(mprotect(page, 4096, PROT_READ | PROT_EXEC));
    call_often((long (*)(void))page);
}
