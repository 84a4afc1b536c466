#include "lib/profile/profile.h"

#include <stdlib.h>

#include "lib/base/sort.h"

void profile_deinit(struct profile *profile) {
    names_deinit(&profile->names);
    free(profile->stacks.items);
    free(profile->runs.items);
    free(profile->newest_runs.items);
    id_map_deinit(&profile->sliced_runs);
    index_deinit(&profile->index);
    arena_deinit(&profile->frames);
    *profile = (struct profile){0};
}

struct error *profile_depth_error(void) {
    return error_create("a stack is deeper than the limit of 100,000 frames");
}

static void add_weights(weight_t sums[COLUMNS], const weight_t weights[COLUMNS]) {
    sums[AFTER] += weights[AFTER];
    sums[BEFORE] += weights[BEFORE];
}

/* Returns the id of the stack that took the weights. A new one borrows the frames. */
static inline uint32_t merge(struct profile *profile, const struct stack *stack, uint32_t hash) {
    size_t size = stack->depth * sizeof *stack->frames, step = 0;
    uint32_t id;
    hash = (hash ? hash : frames_hash(stack->frames, stack->depth)) + stack->group;
    while ((id = index_next(&profile->index, hash, &step)) != NO_ID) {
        struct stack *known = &profile->stacks.items[id];
        if (known->depth == stack->depth && known->group == stack->group &&
            memcmp(known->frames, stack->frames, size) == 0) {
            add_weights(known->weights, stack->weights);
            known->samples += stack->samples;
            return id;
        }
    }
    id = (uint32_t)profile->stacks.count;
    *VECTOR_PUSH(profile->stacks) = *stack;
    index_add(&profile->index, hash, id);
    return id;
}

/* The position of the run that RUN merges into, or that of a new one. */
static size_t find_run(struct profile *profile, const struct run *run) {
    if (profile->keep_time && !profile->slice)
        return profile->runs.count;
    if (profile->keep_time) {
        return id_map_intern(&profile->sliced_runs,
                             run->time / profile->slice * (uint64_t)INT32_MAX + run->stack);
    }
    while (profile->newest_runs.count <= run->thread)
        *VECTOR_PUSH(profile->newest_runs) = NO_ID;
    uint32_t *newest = &profile->newest_runs.items[run->thread];
    if (*newest == NO_ID || profile->runs.items[*newest].stack != run->stack)
        *newest = (uint32_t)profile->runs.count;
    return *newest;
}

void profile_add_run(struct profile *profile, struct run run) {
    run.time -= profile->slice ? run.time % profile->slice : 0;
    size_t at = find_run(profile, &run);
    if (at == profile->runs.count) {
        *VECTOR_PUSH(profile->runs) = run;
        return;
    }
    add_weights(profile->runs.items[at].weights, run.weights);
    profile->runs.items[at].samples += run.samples;
}

/* STACK's frames have room for one. */
static void name_if_empty(struct profile *profile, struct stack *stack) {
    if (!stack->depth && !profile->is_unnamed)
        stack->frames[stack->depth++] = names_intern(&profile->names, SPAN("[unknown]"));
}

struct error *profile_add(struct profile *profile, const struct stack *stack, uint32_t thread) {
    return profile_place(profile, stack, (struct placing){.thread = thread});
}

struct error *profile_merge_stack(struct profile *profile, const struct stack *stack,
                                  struct placing placing, uint32_t *position) {
    TRY(profile_add_to_totals(profile, stack));
    uint32_t only_frame;
    struct stack empty;
    if (!stack->depth) {
        empty = *stack;
        empty.frames = &only_frame;
        name_if_empty(profile, &empty);
        stack = &empty;
        placing = (struct placing){0};
    }

    size_t known = profile->stacks.count, size = stack->depth * sizeof *stack->frames;
    uint32_t id = merge(profile, stack, placing.hash);
    if (id == known && !placing.lasting) {
        size_t room = size + (profile->is_unnamed ? sizeof *stack->frames : 0);
        profile->stacks.items[id].frames =
            memcpy(arena_alloc(&profile->frames, room), stack->frames, size);
    }
    *position = id;
    return NULL;
}

struct error *profile_place(struct profile *profile, const struct stack *stack,
                            struct placing placing) {
    uint32_t id;
    TRY(profile_merge_stack(profile, stack, placing, &id));
    if (profile->keep_order)
        profile_add_run(profile,
                        (struct run){.time = placing.time,
                                     .stack = id,
                                     .thread = placing.thread,
                                     .weights = {stack->weights[AFTER], stack->weights[BEFORE]},
                                     .samples = stack->samples});
    return NULL;
}

static void renumber_runs(struct profile *profile, const uint32_t *new_ids) {
    size_t count = profile->runs.count;
    profile->runs.count = profile->newest_runs.count = 0;
    id_map_deinit(&profile->sliced_runs);
    for (size_t i = 0; i < count; i++) {
        struct run run = profile->runs.items[i];
        run.stack = new_ids[run.stack];
        if (run.stack != NO_ID)
            profile_add_run(profile, run);
    }
}

void profile_edit(struct profile *profile, stack_editor *edit, void *context) {
    size_t count = profile->stacks.count;
    uint32_t *new_ids = xcalloc(count, sizeof *new_ids);
    index_deinit(&profile->index);
    profile->stacks.count = 0;
    profile->totals[AFTER] = profile->totals[BEFORE] = profile->samples = 0;
    /* The new list overwrites the old, which is safe as it never grows faster. */
    for (size_t i = 0; i < count; i++) {
        struct stack stack = profile->stacks.items[i];
        new_ids[i] = NO_ID;
        if (!edit(&stack, context))
            continue;
        name_if_empty(profile, &stack);
        add_weights(profile->totals, stack.weights);
        profile->samples += stack.samples;
        new_ids[i] = merge(profile, &stack, 0);
    }
    renumber_runs(profile, new_ids);
    free(new_ids);
}

static bool replace_ids(struct stack *stack, void *context) {
    const uint32_t *new_ids = context;
    for (uint32_t i = 0; i < stack->depth; i++)
        stack->frames[i] = new_ids[stack->frames[i]];
    return true;
}

void profile_rename(struct profile *profile, void (*rename)(struct buffer *out, struct span name)) {
    uint32_t count = names_count(&profile->names);
    uint32_t *new_ids = xcalloc(count, sizeof *new_ids);
    struct buffer name = {0};
    for (uint32_t id = 0; id < count; id++) {
        name.size = 0;
        rename(&name, names_get(&profile->names, id));
        new_ids[id] = names_intern(&profile->names, buffer_span(&name));
    }
    profile_edit(profile, replace_ids, new_ids);
    buffer_deinit(&name);
    free(new_ids);
}

weight_t profile_divisor(const struct profile *profile, enum column column) {
    weight_t divisor = 0;
    for (size_t i = 0; i < profile->stacks.count; i++)
        divisor = weight_gcd(divisor, profile->stacks.items[i].weights[column]);
    return divisor;
}

void profile_order_runs(struct profile *profile) {
    if (profile->keep_time) {
        sort_by_key(profile->runs.items, profile->runs.count, sizeof *profile->runs.items);
        return;
    }
    size_t count = profile->runs.count, threads = profile->newest_runs.count;
    size_t *starts = xcalloc(threads + 1, sizeof *starts);
    struct run *sorted = xcalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        starts[profile->runs.items[i].thread + 1]++;
    for (size_t thread = 1; thread < threads; thread++)
        starts[thread] += starts[thread - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[profile->runs.items[i].thread]++] = profile->runs.items[i];

    profile->runs.count = profile->newest_runs.count = 0;
    for (size_t i = 0; i < count; i++) {
        sorted[i].thread = 0;
        profile_add_run(profile, sorted[i]);
    }
    free(sorted);
    free(starts);
}
