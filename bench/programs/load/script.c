#include "script.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_MESSAGE = 1 << 30 };

static struct exchange *exchanges;
static size_t exchange_count;

static const char *read_bytes(FILE *file, size_t size) {
    char *bytes = size <= LARGEST_MESSAGE ? calloc(size + 1, 1) : NULL;
    if (!bytes || fread(bytes, 1, size, file) != size)
        errx(1, "cannot read %zu bytes of the script", size);
    return bytes;
}

void script_read(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        err(1, "%s", path);
    struct exchange next = {0};
    double weight;
    while (fscanf(file, "%lf %zu %zu", &weight, &next.request_size, &next.reply_size) == 3 &&
           fgetc(file) == '\n') {
        next.weight_so_far += weight;
        next.request = read_bytes(file, next.request_size);
        next.reply = read_bytes(file, next.reply_size);
        exchanges = reallocarray(exchanges, exchange_count + 1, sizeof(next));
        if (!exchanges)
            err(1, "%s", path);
        exchanges[exchange_count++] = next;
    }
    if (!feof(file) || exchange_count == 0)
        errx(1, "%s is not a script", path);
    fclose(file);
}

const struct exchange *script_draw(void) {
    static unsigned short seed[3] = {1, 2, 3};
    size_t low = 0;
    size_t high = exchange_count - 1;
    double target = erand48(seed) * exchanges[high].weight_so_far;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (exchanges[middle].weight_so_far <= target)
            low = middle + 1;
        else
            high = middle;
    }
    return &exchanges[low];
}
