#include "collapse/naming/name_stacks.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"

enum { STACKS_A_PIECE = 512, STACKS_AHEAD = 8 };

struct job {
    const struct naming_pass *pass;
    const struct stack *unnamed;
    const struct stack_group *groups;
    struct profile *profile;
    struct location_names names;
    struct slicer slicer;
    uint32_t *named_ids; /* By unnamed stack: its position in the profile. */
    bool in_place;       /* Names may overwrite the locations of their stack. */
};

struct named_stack {
    uint32_t depth;
    uint32_t problems; /* How many of the worker's are its own. */
    uint32_t hash;
    bool in_place;
};

struct worker {
    struct job *job;
    struct slice slice;
    id_list names; /* Of the stacks that are not in place, one after the other. */
    id_list problems;
    struct named_stack stacks[STACKS_A_PIECE + PROFILE_LOOKAHEAD];
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    free(worker->names.items);
    free(worker->problems.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static void add_stack_names(struct worker *worker, const struct stack *stack) {
    const struct job *job = worker->job;
    const uint32_t *quick = job->names.quick, *from = stack->frames;
    id_list *out = &worker->names;
    location_names_add(&job->names, job->groups[stack->group].root, out);
    uint32_t *to = VECTOR_RESERVE(*out, out->count + stack->depth) + out->count, marks = 0;
#pragma GCC unroll 4
    for (size_t at = 0, depth = stack->depth; at < depth; at++) {
        uint32_t entry = quick[(int32_t)from[at]];
        marks |= entry;
        to[at] = entry >> MARK_BITS;
    }
    if (marks & HAS_PROBLEM)
        symbol_problems_find(job->pass->problems, stack, &worker->problems);
    if (!(marks & NOT_ONE_NAME)) {
        out->count += stack->depth;
        return;
    }
    for (uint32_t at = 0; at < stack->depth; at++) {
        if (quick[(int32_t)from[at]] & NOT_ONE_NAME)
            location_names_add(&job->names, from[at], out);
        else
            *VECTOR_PUSH(*out) = quick[(int32_t)from[at]] >> MARK_BITS;
    }
}

static struct named_stack name_stack(struct worker *worker, const struct stack *stack) {
    const struct job *job = worker->job;
    size_t start = worker->names.count, problems = worker->problems.count;
    add_stack_names(worker, stack);
    const uint32_t *names = worker->names.items + start;
    uint32_t depth =
        location_names_kept(&job->names, names, (uint32_t)(worker->names.count - start));
    bool in_place = job->in_place && depth <= stack->depth + 1;
    if (in_place)
        memcpy(stack->frames, names, depth * sizeof *names);
    worker->names.count = in_place ? start : start + depth;
    return (struct named_stack){.depth = depth,
                                .problems = (uint32_t)(worker->problems.count - problems),
                                .hash = frames_hash(names, depth),
                                .in_place = in_place};
}

static void process(void *context) {
    struct worker *worker = context;
    worker->names.count = worker->problems.count = 0;
    for (size_t at = worker->slice.first; at < worker->slice.end; at++) {
        const struct stack *stacks = worker->job->unnamed;
        const struct stack *later = &stacks[MIN(at + STACKS_AHEAD, worker->slice.end - 1)];
        for (uint32_t depth = 0; depth < 80; depth += 16)
            prefetch(later->frames + MIN(depth, later->depth));
        worker->stacks[at - worker->slice.first] = name_stack(worker, &stacks[at]);
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    size_t names = 0, problems = 0;
    for (size_t at = worker->slice.first; at < worker->slice.end; at++) {
        const struct named_stack *next = &worker->stacks[at - worker->slice.first];
        struct stack stack = job->unnamed[at];
        struct placing placing = {.hash = next->hash, .lasting = next->in_place};
        stack.depth = next->depth;
        stack.group = job->groups[stack.group].named_group;
        if (!next->in_place) {
            stack.frames = worker->names.items + names;
            names += stack.depth;
        }
        for (uint32_t i = 0; i < next->problems; i++)
            job->pass->problems->weights[worker->problems.items[problems++]] +=
                stack.weights[AFTER];
        profile_prefetch(job->profile, next[PROFILE_LOOKAHEAD].hash,
                         next[PROFILE_LOOKAHEAD / 2].hash, next[PROFILE_LOOKAHEAD / 4].hash);
        TRY(profile_merge_stack(job->profile, &stack, placing, &job->named_ids[at]));
    }
    return NULL;
}

/*
 * The named stacks take over the memory of the unnamed ones, which halves the peak. The new list
 * overwrites the old, as the Nth stack is written only after it has been read.
 */
static void take_over_memory(struct profile *profile, struct profile *unnamed) {
    index_reserve(&profile->index, unnamed->stacks.count);
    free(profile->stacks.items);
    profile->stacks.items = unnamed->stacks.items;
    profile->stacks.capacity = unnamed->stacks.capacity;
    profile->frames = unnamed->frames;
    unnamed->frames = (struct arena){0};
}

struct error *name_stacks(const struct naming_pass *pass, struct profile *unnamed,
                          const struct stack_group *groups, struct profile *profile) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .deinit_worker = deinit_worker,
        .take = take,
        .process = process,
        .commit = commit,
    };
    struct job job = {
        .pass = pass,
        .unnamed = unnamed->stacks.items,
        .groups = groups,
        .profile = profile,
        .slicer = {.count = unnamed->stacks.count, .piece = STACKS_A_PIECE},
        /* Only for the first input, or memory would follow their number. */
        .in_place = !profile->stacks.count,
        .named_ids = xcalloc(unnamed->stacks.count, sizeof *job.named_ids),
    };
    location_names_init(&job.names, pass, &profile->names);
    index_deinit(&unnamed->index);
    if (job.in_place)
        take_over_memory(profile, unnamed);
    struct error *error = pipeline_run(&steps, &job, pass->workers);
    for (size_t i = 0; !error && i < unnamed->runs.count; i++) {
        struct run run = unnamed->runs.items[i];
        run.stack = job.named_ids[run.stack];
        profile_add_run(profile, run);
    }
    if (job.in_place)
        unnamed->stacks.items = NULL;
    free(job.named_ids);
    location_names_deinit(&job.names);
    return error;
}
