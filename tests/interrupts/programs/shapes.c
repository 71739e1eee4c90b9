#include "shapes.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

volatile long firings, never, sink;

void start_firing(void) {
    CHECK_EQUAL(ferry_interrupt_register(2000, count, (void *)&firings), 0);
}

SHAPE(unknown_count) {
    while (!DONE)
        ;
}

SHAPE(short_inner_loops) {
    while (!DONE)
        for (long i = 0, end = never + 3; i < end; i++)
            sink = i;
}

SHAPE(irreducible) {
    if (never)
        goto second;
first:
    if (DONE)
        return;
second:
    sink = 1;
    if (!DONE)
        goto first;
}

APART static int interpret(const volatile char *code) {
    static const void *const labels[] = {&&add, &&again, &&end};
    const volatile char *at = code;
    goto *labels[(int)*at++];
add:
    sink++;
    goto *labels[(int)*at++];
again:
    at = code;
    goto *labels[DONE ? 2 : *at++];
end:
    return 0;
}

SHAPE(computed_goto) {
    sink = interpret((char[]){0, 0, 1});
}

SHAPE_WITH(FERRY_NO_PROBES, short_scripts_from_code_without_probes) {
    while (!DONE)
        sink = interpret((char[]){0, 0, 2});
}

APART static long tree(int depth) {
    return depth && !DONE ? tree(depth - 1) * 3 + tree(depth - 1) : sink;
}

SHAPE(recursion) {
    sink = tree(60);
}

APART static long odd(int depth);

APART static long even(int depth) {
    return depth && !DONE ? odd(depth - 1) * 3 + odd(depth - 1) : sink;
}

static long odd(int depth) {
    return depth && !DONE ? even(depth - 1) * 5 + even(depth - 1) : sink;
}

SHAPE(mutual_recursion) {
    sink = even(60);
}

RECURS_OR_CALLS(here, there)

SHAPE(recursion_through_two_files) {
    here(0);
}

static int bounce(int);
static int (*volatile next)(int) = bounce;

static int bounce(int value) {
    if (DONE)
        return value;
    __attribute__((musttail)) return next(value);
}

SHAPE(tail_calls) {
    next(0);
}

static jmp_buf place;

SHAPE(longjmps) {
    _setjmp(place);
    if (!DONE)
        _longjmp(place, 1);
}

static void *builtin_place[5];

FERRY_NO_PROBES static void jump_back(void) {
    __builtin_longjmp(builtin_place, 1);
}

SHAPE(builtin_longjmps) {
    __builtin_setjmp(builtin_place);
    if (!DONE)
        jump_back();
}

SHAPE(asm_goto) {
again:
    if (!DONE)
        __asm__ goto("jmp %l0" : : : : again);
}

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

SHAPE_WITH(FERRY_NO_PROBES, callbacks) {
    int numbers[64] = {3, 1, 2};
    while (!DONE)
        qsort(numbers, COUNT_OF(numbers), sizeof *numbers, compare);
}

SHAPE(library_calls) {
    static const char *volatile text = "text";
    while (!DONE)
        sink = (long)strlen(text);
}

SHAPE(system_calls) {
    while (!DONE)
        sink = write(-1, "", 0);
}

SHAPE(after_a_part_without_probes) {
    while (!DONE) {
        ferry_probes_off();
        sink++;
        ferry_probes_on();
    }
}

static void exit_when_done(void *unused) {
    (void)unused;
    if (DONE)
        exit(0);
}

/* Its number of rounds overflows, which sends a vectorised loop to its remainder. */
SHAPE(every_32_bit_number) {
    unsigned number = never;
    unsigned last = never - 1;
    unsigned sum = 0;
    CHECK_EQUAL(ferry_interrupt_register(2000, exit_when_done, NULL), 0);
    do
        sum += number * number ^ number >> 3;
    while (number++ != last);
    sink = sum;
    FAIL("it ran to its end");
}

SHAPE(empty_endless_loop) {
    ferry_interrupt_register(2000, exit_when_done, NULL);
    for (;;)
        ;
}

SHAPE(huge_counted_loop) {
    ferry_interrupt_register(2000, exit_when_done, NULL);
    for (unsigned long i = 0, end = never - 1; i != end; i++)
        sink = (long)i;
}
