#include "jobs.h"

#include "bench/programs/clock.h"
#include "examples/work.h"

#include <stddef.h>

enum { LOOP_ROUNDS = 100000, NODES = 2048 };

static volatile uint64_t state = 1;

struct node {
    struct node *children[2];
    uint64_t key;
};

static struct node *inserted(struct node *root, struct node *node) {
    struct node **place = &root;
    while (*place)
        place = &(*place)->children[node->key > (*place)->key];
    *place = node;
    return root;
}

static uint64_t digest_of(const struct node *node, uint64_t digest) {
    if (!node)
        return digest;
    return digest_of(node->children[1], digest_of(node->children[0], digest) * 31 + node->key);
}

static void sort_by_tree(void) {
    static struct node nodes[NODES];
    struct node *root = NULL;
    uint64_t key = state;
    for (int i = 0; i < NODES; i++) {
        key = key * 6364136223846793005U + 1;
        nodes[i] = (struct node){.key = key};
        root = inserted(root, &nodes[i]);
    }
    state = digest_of(root, 0);
}

static void loop(void) {
    state = work(state, LOOP_ROUNDS);
}

static double run(void (*step)(void), long end_ns) {
    long start = now_ns();
    long steps = 0;
    for (; now_ns() < end_ns; steps++)
        step();
    return (double)steps * 1e9 / (double)(now_ns() - start);
}

double run_loop_job(long end_ns) {
    return run(loop, end_ns);
}

double run_tree_job(long end_ns) {
    return run(sort_by_tree, end_ns);
}
