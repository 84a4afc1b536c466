#include "collapse/readers/perf_data/jit_clock.h"

#include <stdlib.h>

/*
 * New code is not always sampled at once, so the upper bound is taken this many proofs later. See
 * bench/jit_names.js.
 */
enum { PROOFS_AHEAD = 4 };

struct dated_location {
    uint32_t location;
    uint32_t guess;      /* NO_ID unless it rests on one. */
    uint64_t checked_at; /* How many proofs the clock had when the guess was last used. */
};

struct replacement {
    uint32_t at;
    uint32_t location;
};

struct map_progress {
    struct module *module; /* NULL until it is first needed. */
    id_list bounds;        /* After each proof, how many lines had been written at least. */
};

/*
 * That a later line had not yet taken an address over. Whether that is safe shows only later, so
 * samples that come nearer to that line get a new guess, and a new location, each time that the
 * distance halves.
 */
struct guess {
    uint32_t module;
    uint32_t location;
    uint32_t rival;
    uint32_t renew_at;   /* A bound. */
    uint32_t last_proof; /* How many proofs the map had when the guess was last used. */
};

void jit_clock_deinit(struct jit_clock *clock) {
    for (size_t i = 0; i < clock->progress.count; i++)
        free(clock->progress.items[i].bounds.items);
    free(clock->progress.items);
    free(clock->plain.items);
    free(clock->dated_at.items);
    free(clock->dated.items);
    free(clock->changes.items);
    free(clock->unchanged.items);
    free(clock->guesses.items);
}

static struct map_progress *progress_of(struct jit_clock *clock, uint32_t module) {
    while (clock->progress.count <= module)
        *VECTOR_PUSH(clock->progress) = (struct map_progress){0};
    struct map_progress *progress = &clock->progress.items[module];
    if (progress->module)
        return progress;
    struct modules *modules = &clock->shared->locations->modules;
    pthread_mutex_lock(&clock->shared->modules_lock);
    progress->module = modules->list.items[module];
    if (progress->module->kind == MODULE_JIT)
        module_open(progress->module, modules);
    pthread_mutex_unlock(&clock->shared->modules_lock);
    return progress;
}

static uint32_t bound_of(const struct map_progress *progress) {
    return progress->bounds.count ? VECTOR_LAST(progress->bounds) : 0;
}

static struct dated_location look_up(struct jit_clock *clock, uint32_t location) {
    struct dated_location dated = {.location = location, .guess = NO_ID};
    struct address address = shared_locations_get(clock->shared, location);
    struct map_progress *progress = progress_of(clock, address.module);
    if (progress->module->kind != MODULE_JIT)
        return dated;
    const struct jit_map *map = &progress->module->jit_map;
    struct jit_match match = jit_map_match(map, address.offset, bound_of(progress));
    if (match.line == NO_ID)
        return dated;
    if (match.line >= bound_of(progress)) {
        *VECTOR_PUSH(progress->bounds) = match.line + 1;
        clock->proofs++;
    }
    if (match.is_alone)
        return dated;
    uint32_t bound = bound_of(progress), guess = (uint32_t)clock->guesses.count;
    address.flags |= ADDRESS_JIT_LINE;
    address.offset = (uint64_t)(match.rival == NO_ID ? NO_ID : guess) << 32 | match.line;
    dated.location = shared_locations_add(clock->shared, address);
    if (match.rival == NO_ID)
        return dated;
    *VECTOR_PUSH(clock->guesses) =
        (struct guess){.module = address.module,
                       .location = dated.location,
                       .rival = match.rival,
                       .renew_at = bound + (match.rival - bound) / 2 + 1};
    dated.guess = guess;
    return dated;
}

static bool is_due(const struct jit_clock *clock, uint32_t guess) {
    const struct guess *made = &clock->guesses.items[guess];
    return bound_of(&clock->progress.items[made->module]) >= made->renew_at;
}

/* Returns what stands for LOCATION now. */
static uint32_t date(struct jit_clock *clock, uint32_t location) {
    uint32_t *at = &clock->dated_at.items[location];
    if (*at == NO_ID) {
        struct dated_location first = look_up(clock, location);
        if (first.location == location) {
            clock->plain.items[location / 64] |= UINT64_C(1) << location % 64;
            return location;
        }
        *at = (uint32_t)clock->dated.count;
        *VECTOR_PUSH(clock->dated) = first;
    }
    struct dated_location *dated = &clock->dated.items[*at];
    if (dated->guess == NO_ID || dated->checked_at == clock->proofs)
        return dated->location;
    if (is_due(clock, dated->guess))
        *dated = look_up(clock, location);
    dated->checked_at = clock->proofs;
    if (dated->guess != NO_ID) {
        struct guess *guess = &clock->guesses.items[dated->guess];
        guess->last_proof = (uint32_t)clock->progress.items[guess->module].bounds.count;
    }
    return dated->location;
}

/* Lists the changes to the FRAMES from FIRST on. Returns whether those frames raised a bound. */
static bool find_changes(struct jit_clock *clock, const uint32_t *frames, uint32_t first,
                         uint32_t depth) {
    const uint64_t *plain = clock->plain.items;
    uint64_t proofs = clock->proofs;
    clock->changes.count = 0;
    for (uint32_t at = first; at < depth; at++) {
        if (plain[frames[at] / 64] >> frames[at] % 64 & 1)
            continue;
        uint32_t location = date(clock, frames[at]);
        if (location != frames[at])
            *VECTOR_PUSH(clock->changes) = (struct replacement){.at = at, .location = location};
    }
    return clock->proofs != proofs;
}

static void learn_locations(struct jit_clock *clock) {
    pthread_mutex_lock(&clock->shared->addresses_lock);
    size_t count = clock->shared->locations->addresses.count;
    pthread_mutex_unlock(&clock->shared->addresses_lock);
    while (clock->plain.count * 64 < count)
        *VECTOR_PUSH(clock->plain) = 0;
    while (clock->dated_at.count < count)
        *VECTOR_PUSH(clock->dated_at) = NO_ID;
}

void jit_clock_date(struct jit_clock *clock, struct decoded_sample *samples, size_t count) {
    uint32_t *unchanged = VECTOR_RESERVE(clock->unchanged, count);
    learn_locations(clock);
    for (size_t i = 0, last_proof = 0; i < count; i++) {
        uint32_t *frames = (uint32_t *)samples[i].sample.stack, depth = samples[i].sample.depth;
        struct shared_root root = samples[i].facts.root;
        /* The root of an earlier stack is dated already, unless a bound has risen since. */
        uint32_t shared = root.stack >= last_proof ? root.depth : 0;
        while (find_changes(clock, frames, shared, depth)) {
            last_proof = i;
            shared = 0;
        }
        const struct replacement *changes = clock->changes.items;
        for (size_t at = 0; at < clock->changes.count; at++)
            frames[changes[at].at] = changes[at].location;
        unchanged[i] = clock->changes.count ? changes->at : depth;
        if (shared && unchanged[root.stack] < shared) {
            uint32_t from = unchanged[i] = unchanged[root.stack];
            memcpy(frames + from, samples[root.stack].sample.stack + from,
                   (shared - from) * sizeof *frames);
        }
    }
}

void jit_clock_finish(struct jit_clock *clock) {
    for (size_t i = 0; i < clock->guesses.count; i++) {
        const struct guess *guess = &clock->guesses.items[i];
        const id_list *bounds = &clock->progress.items[guess->module].bounds;
        size_t later = MIN((size_t)guess->last_proof + PROOFS_AHEAD, bounds->count);
        if (later == guess->last_proof || bounds->items[later - 1] > guess->rival)
            clock->shared->locations->addresses.items[guess->location].flags |= ADDRESS_REUSED;
    }
}
