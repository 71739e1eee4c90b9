#include "structures.h"

enum { KEYS = 4096, BUCKETS = 1024, LONGEST_QUEUE = 1024 };

struct node {
    struct node *next;
    uint64_t key;
};

static _Alignas(128) struct {
    long operations;
    struct node *first, *last; /* of the queue */
    long length;
    struct node *free;
    int used;
    struct node *buckets[BUCKETS];
    struct node nodes[KEYS];
} all;

static struct node *new_node(uint64_t key) {
    struct node *node = all.free ? all.free : &all.nodes[all.used++];
    all.free = node->next;
    *node = (struct node){NULL, key};
    return node;
}

static long drop_node(struct node **place) {
    struct node *node = *place;
    *place = node->next;
    node->next = all.free;
    all.free = node;
    return (long)node->key;
}

static long count(void *unused, const void *word) {
    (void)unused, (void)word;
    return ++all.operations;
}

static long push_or_pop(void *unused, const void *argument) {
    uint64_t word = *(const uint64_t *)argument;
    count(unused, argument);
    if (all.length == LONGEST_QUEUE || (all.length && word >> 63)) {
        all.length--;
        return drop_node(&all.first);
    }
    struct node *node = new_node(word);
    *(all.length ? &all.last->next : &all.first) = node;
    all.last = node;
    return ++all.length;
}

/* Half are look-ups. The others insert a key that is missing, or remove one that is there. */
static long look_up_or_change(void *unused, const void *argument) {
    uint64_t word = *(const uint64_t *)argument;
    uint64_t key = (word >> 32) % KEYS;
    count(unused, argument);
    struct node **place = &all.buckets[key % BUCKETS];
    while (*place && (*place)->key != key)
        place = &(*place)->next;
    if (word >> 63)
        return *place != NULL;
    if (*place)
        return drop_node(place);
    *place = new_node(key);
    return 0;
}

const char *const structure_names[] = {"counter", "queue", "hash", NULL};
const ferry_delegate_function structure_operations[] = {count, push_or_pop, look_up_or_change};

long structures_count_operations(void) {
    return all.operations;
}
