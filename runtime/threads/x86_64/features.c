#include "switch.h"

#include <asm/hwcap2.h>
#include <cpuid.h>
#include <sys/auxv.h>

#define XSAVE_LEAF 0xd

static bool has_shadow_stack(void) {
    uint64_t pointer = 0;
    /* Without one, this does nothing. */
    __asm__ volatile("rdsspq %0" : "+r"(pointer));
    return pointer;
}

static bool has_feature(unsigned leaf, unsigned subleaf, int word, unsigned bit) {
    unsigned words[4] = {0};
    __get_cpuid_count(leaf, subleaf, &words[0], &words[1], &words[2], &words[3]);
    return words[word] & bit;
}

bool arch_can_switch(void) {
    return (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) && has_feature(1, 0, 2, bit_OSXSAVE) &&
           has_feature(XSAVE_LEAF, 1, 0, bit_XSAVEOPT) && !has_shadow_stack();
}
