#include "trace/tallies.h"

#include "trace/observe.h"
#include "trace/sites.h"

#define CALLS_BETWEEN_SEARCHES 16

static bool take_block(struct tallies *tallies) {
    if (tallies->pause) {
        tallies->pause--;
        return false;
    }
    uint64_t owner = tallies->owner;
    /* The command frees a thread's blocks once all who took them are gone. */
    if (!owner && observes_for_child)
        return false;
    if (!owner)
        owner = __atomic_add_fetch(&recording->threads, 1, __ATOMIC_RELAXED) * OWNER_STATES;
    int block = area_claim_block(owner);
    if (block < 0) {
        tallies->pause = CALLS_BETWEEN_SEARCHES;
        return false;
    }
    recording->blocks[block].pid = (int32_t)SYS(getpid);
    recording->blocks[block].tid = (int32_t)SYS(gettid);
    recording->blocks[block].program = program_module;
    tallies->used = 0;
    STORE(tallies->block, block);
    STORE(tallies->owner, owner);
    return true;
}

struct tally *tallies_add(struct tallies *tallies, uint64_t key, uint64_t from, uint64_t to,
                          uint64_t outcome) {
    static struct tally unread;
    bool has_room = (tallies->owner && tallies->used < TALLIES_PER_BLOCK) || take_block(tallies);
    struct tally **known = has_room ? (struct tally **)map_add(&tallies->map, key) : NULL;
    if (!known) {
        __atomic_add_fetch(&recording->lost_calls, 1, __ATOMIC_RELAXED);
        return &unread;
    }
    struct tally *tally = &recording->blocks[tallies->block].tallies[tallies->used++];
    tally->from = from;
    tally->to = to;
    tally->outcome = outcome;
    *known = tally;
    return tally;
}

bool tallies_change_state(const struct tallies *tallies, enum owner_state before,
                          enum owner_state after) {
    uint64_t owner = LOAD(tallies->owner);
    uint64_t expected = owner + before;
    return owner &&
           __atomic_compare_exchange_n(&recording->owners[LOAD(tallies->block)], &expected,
                                       owner + after, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

void tallies_forget(struct tallies *tallies) {
    STORE(tallies->owner, 0);
    tallies->pause = 0;
    map_clear(&tallies->map);
}
