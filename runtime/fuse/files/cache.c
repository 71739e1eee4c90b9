#include "fuse/files/cache.h"

#include "fuse/files/mappings.h"
#include "fuse/files/notifier.h"
#include "process/descriptors.h"

#define BUCKETS (2 * MOST_FILES)

struct lock files_lock;
unsigned files_in_cache;
int files_credit;
uint32_t files_doubt;
bool cache_closes_nothing;
int cache_least_number;
bool cache_is_crowded;

static struct cache {
    unsigned used;   /* no entry beyond this one has been taken */
    unsigned living; /* in the cache, or dropped and still in use */
    uint16_t free_list;
    uint16_t buckets[BUCKETS];
    int watches[MOST_FILES + 1]; /* apart from the entries, because each event searches them */
    struct file files[MOST_FILES + 1];
} *cache;
static uint32_t last_serial;

int cache_keep_descriptor(int fd) {
    int kept = descriptor_hide_copy(fd, LARGER(fd, cache_least_number) + 2 * HIDDEN_MARGIN);
    cache_is_crowded = kept < 0;
    return kept;
}

static uint16_t *bucket_of(const struct lookup *lookup) {
    return &cache->buckets[lookup->hash % BUCKETS];
}

struct file *cache_find(const struct lookup *lookup) {
    for (unsigned i = cache ? *bucket_of(lookup) : 0; i; i = cache->files[i].next)
        if (lookup_equal(&cache->files[i].lookup, lookup))
            return &cache->files[i];
    return NULL;
}

void cache_doubt_path(const struct lookup *lookup) {
    for (unsigned i = cache ? *bucket_of(lookup) : 0; i; i = cache->files[i].next)
        if (cache->files[i].lookup.hash == lookup->hash)
            cache->files[i].checked = LOAD(files_doubt) - 1;
}

struct file *cache_add(const struct lookup *lookup) {
    if (!cache)
        cache = pages_map(sizeof *cache);
    if (!cache || cache->living == MOST_FILES)
        return NULL;
    unsigned index = cache->free_list ? cache->free_list : ++cache->used;
    struct file *file = &cache->files[index];
    if (cache->free_list)
        cache->free_list = file->next;
    last_serial += last_serial == UINT32_MAX ? 2 : 1;
    *file = (struct file){
        .serial = last_serial, .next = *bucket_of(lookup), .fd = -1, .lookup = *lookup};
    *bucket_of(lookup) = index;
    cache->living++;
    STORE(files_in_cache, files_in_cache + 1);
    return file;
}

void cache_set_watch(struct file *file, int watch) {
    cache->watches[file - cache->files] = watch;
}

int cache_watch(const struct file *file) {
    return cache->watches[file - cache->files];
}

void cache_release(struct file *file) {
    if (file->fd >= 0 && (file->given || !file->serial)) {
        if (cache_closes_nothing && descriptor_kind(file->fd) == KIND_KEPT)
            descriptor_set_kind(file->fd, KIND_HIDDEN);
        else
            descriptor_close_own(file->fd);
        file->fd = -1;
        file->given = file->moved = false;
        /* The next descriptor need not be of the same file. */
        mappings_drop(file);
    }
    if (file->serial)
        return;
    mappings_drop(file);
    file->next = cache->free_list;
    cache->free_list = file - cache->files;
    cache->living--;
}

void cache_drop(struct file *file) {
    unsigned index = file - cache->files;
    uint16_t *link = bucket_of(&file->lookup);
    while (*link != index)
        link = &cache->files[*link].next;
    *link = file->next;
    /* Other entries for the same file share the watch. Its removal is an event that drops them. */
    if (cache->watches[index])
        notifier_unwatch(cache->watches[index]);
    cache->watches[index] = 0;
    file->serial = 0;
    STORE(files_in_cache, files_in_cache - 1);
    if (!file->users)
        cache_release(file);
}

bool cache_drop_watchers(int watch) {
    bool found = false;
    for (unsigned i = 1; cache && i <= cache->used; i++) {
        if (cache->watches[i] == watch) {
            cache_drop(&cache->files[i]);
            found = true;
        }
    }
    return found;
}

void cache_drop_idle(unsigned reviews) {
    for (unsigned i = 1; cache && i <= cache->used; i++)
        if (cache->files[i].serial && cache->files[i].idle_reviews++ >= reviews)
            cache_drop(&cache->files[i]);
}

void cache_drop_all(void) {
    cache_drop_idle(0);
}

void cache_forget_users(void) {
    for (unsigned i = 1; cache && i <= cache->used; i++) {
        if (cache->files[i].users) {
            cache->files[i].users = cache->files[i].lent; /* a stranded loan goes on */
            if (!cache->files[i].users)
                cache_release(&cache->files[i]);
        }
    }
}

void cache_trim(void) {
    if (cache && !cache->living) {
        pages_unmap(cache, sizeof *cache);
        cache = NULL;
    }
}
