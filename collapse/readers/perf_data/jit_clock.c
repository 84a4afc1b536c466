#include "collapse/readers/perf_data/jit_clock.h"

#include <stdlib.h>

/*
 * New code is not always sampled at once, so the upper bound is taken this many proofs later. See
 * bench/jit_names.js.
 */
enum { PROOFS_AHEAD = 4 };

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
    for (size_t i = 0; i < STACK_LANES; i++)
        free(clock->lanes[i].frames.items);
    free(clock->now.items);
    free(clock->guessed.items);
    free(clock->guess_of.items);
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

static void prove(struct jit_clock *clock, struct map_progress *progress, uint32_t bound) {
    *VECTOR_PUSH(progress->bounds) = bound;
    clock->proofs++;
    while (clock->guessed.count)
        clock->now.items[clock->guessed.items[--clock->guessed.count]] = NO_ID;
}

/* Returns what stands for LOCATION by the present bound, and notes any guess that this takes. */
static uint32_t look_up(struct jit_clock *clock, uint32_t location) {
    struct address address = shared_locations_get(clock->shared, location);
    struct map_progress *progress = progress_of(clock, address.module);
    clock->guess_of.items[location] = NO_ID;
    const struct jit_map *map = &progress->module->jit_map;
    struct jit_match match =
        address.flags & ADDRESS_JIT_LINE
            ? (struct jit_match){.line = (uint32_t)address.offset, .is_alone = true}
            : jit_map_match(map, address.offset, bound_of(progress));
    if (match.line == NO_ID)
        return location;
    if (match.line >= bound_of(progress))
        prove(clock, progress, match.line + 1);
    if (match.is_alone)
        return location;
    uint32_t bound = bound_of(progress), guess = (uint32_t)clock->guesses.count;
    address.flags |= ADDRESS_JIT_LINE;
    address.offset = (uint64_t)(match.rival == NO_ID ? NO_ID : guess) << 32 | match.line;
    uint32_t dated = shared_locations_add(clock->shared, address);
    if (match.rival == NO_ID)
        return dated;
    *VECTOR_PUSH(clock->guesses) =
        (struct guess){.module = address.module,
                       .location = dated,
                       .rival = match.rival,
                       .renew_at = bound + (match.rival - bound) / 2 + 1};
    clock->guess_of.items[location] = guess;
    return dated;
}

static bool is_due(const struct jit_clock *clock, uint32_t guess) {
    const struct guess *made = &clock->guesses.items[guess];
    return bound_of(&clock->progress.items[made->module]) >= made->renew_at;
}

/* Sets what stands for LOCATION now. A guess holds only until the next proof. */
static void date(struct jit_clock *clock, uint32_t location) {
    const uint32_t *guess_of = &clock->guess_of.items[location];
    if (*guess_of == NO_ID || is_due(clock, *guess_of))
        clock->now.items[location] = look_up(clock, location);
    if (*guess_of == NO_ID)
        return;
    struct guess *guess = &clock->guesses.items[*guess_of];
    guess->last_proof = (uint32_t)clock->progress.items[guess->module].bounds.count;
    clock->now.items[location] = guess->location;
    *VECTOR_PUSH(clock->guessed) = location;
}

/* Dates the FRAMES from FIRST on, and writes what stands for them to DATED. */
static void date_frames(struct jit_clock *clock, const uint32_t *frames, uint32_t first,
                        uint32_t depth, uint32_t *dated) {
    const uint32_t *now = clock->now.items;
    for (uint32_t at = first; at < depth; at++) {
        if (now[frames[at]] == NO_ID)
            date(clock, frames[at]);
        dated[at] = now[frames[at]];
    }
}

void jit_clock_learn_locations(struct jit_clock *clock) {
    struct shared_locations *shared = clock->shared;
    uint32_t first = (uint32_t)clock->now.count;
    pthread_mutex_lock(&shared->addresses_lock);
    while (clock->now.count < shared->locations->addresses.count) {
        uint32_t module = shared->locations->addresses.items[clock->now.count].module;
        *VECTOR_PUSH(clock->now) = module;
    }
    pthread_mutex_unlock(&shared->addresses_lock);
    for (uint32_t id = first; id < clock->now.count; id++) {
        uint32_t *now = &clock->now.items[id];
        *now = progress_of(clock, *now)->module->kind == MODULE_JIT ? NO_ID : id;
        *VECTOR_PUSH(clock->guess_of) = NO_ID;
    }
}

void jit_clock_date(struct jit_clock *clock, struct decoded_sample *decoded) {
    struct sample *sample = &decoded->sample;
    struct dated_stack *last = &clock->lanes[decoded->facts.root.lane];
    uint32_t *dated = VECTOR_RESERVE(last->frames, sample->depth);
    /* The shared root is dated already, unless a bound has risen since. */
    do {
        uint32_t first = last->proofs == clock->proofs ? decoded->facts.root.depth : 0;
        last->proofs = clock->proofs;
        date_frames(clock, sample->stack, first, sample->depth, dated);
    } while (last->proofs != clock->proofs);
    sample->stack = dated;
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
