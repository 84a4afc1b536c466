#include "collapse/naming/name_stacks.h"

#include <stdlib.h>

#include "collapse/naming/frame_names.h"
#include "lib/base/pipeline.h"
#include "lib/profile/frame_facts.h"
#include "lib/profile/place.h"

enum { STACKS_A_PIECE = 512, STACKS_AHEAD = 8, LOCATIONS_A_PIECE = 8192 };

/* An entry of the quick table is a name's id, shifted to make room for these marks. */
enum { NOT_ONE_NAME = 1, HAS_PROBLEM = 2, MARK_BITS = 2 };

struct job {
    const struct naming_pass *pass;
    struct profile *profile;
    struct frame_names names;
    uint32_t *quick_table;
    const uint32_t *quick; /* The same by location, as an int32_t. */
    bool *ends_stack;      /* By name. NULL if no name does. */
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

static void add_frame_names(const struct job *job, uint32_t frame, id_list *out) {
    struct id_range range = job->names.by_frame[frame];
    for (uint32_t at = range.count; at--;)
        *VECTOR_PUSH(*out) = job->names.ids.items[range.first + at];
}

/* Appends all names of a location, root first. */
static void add_location_names(const struct job *job, uint32_t location, id_list *out) {
    const struct locations *locations = job->pass->locations;
    if (!location_is_address(location)) {
        add_frame_names(job, frame_of_location(location), out);
        return;
    }
    struct id_range range = locations->frames_of_address.items[location];
    for (uint32_t at = range.count; at--;)
        add_frame_names(job, locations->resolved.items[range.first + at], out);
}

static void fill_quick_table(void *context, size_t first, size_t end) {
    struct job *job = context;
    id_list names = {0};
    for (size_t i = first; i < end; i++, names.count = 0) {
        uint32_t location = (uint32_t)i - (uint32_t)(job->quick - job->quick_table);
        if (location == NO_ID)
            continue;
        add_location_names(job, location, &names);
        uint32_t entry = names.count == 1 && names.items[0] <= UINT32_MAX >> MARK_BITS
                             ? names.items[0] << MARK_BITS
                             : NOT_ONE_NAME;
        job->quick_table[i] =
            entry | (symbol_problems_at(job->pass->problems, location) == NO_ID ? 0 : HAS_PROBLEM);
    }
    free(names.items);
}

/* Most locations have one name and no problem, which this small table gives in one look. */
static void create_quick_table(struct job *job) {
    const struct locations *locations = job->pass->locations;
    int32_t lowest = (int32_t)location_of_frame(frame_table_count(&locations->frames) - 1);
    size_t size = locations->addresses.count + (size_t)-lowest;
    job->quick_table = xcalloc(size, sizeof *job->quick_table);
    job->quick = job->quick_table - lowest;
    pipeline_for(size, LOCATIONS_A_PIECE, fill_quick_table, job, job->pass->workers);
}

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
    const uint32_t *quick = job->quick, *from = stack->frames;
    id_list *out = &worker->names;
    if (job->pass->groups[stack->group].root != NO_ID)
        add_location_names(job, job->pass->groups[stack->group].root, out);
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
            add_location_names(job, from[at], out);
        else
            *VECTOR_PUSH(*out) = quick[(int32_t)from[at]] >> MARK_BITS;
    }
}

static struct named_stack name_stack(struct worker *worker, const struct stack *stack) {
    const struct job *job = worker->job;
    size_t start = worker->names.count, problems = worker->problems.count;
    add_stack_names(worker, stack);
    const uint32_t *names = worker->names.items + start;
    uint32_t depth = (uint32_t)(worker->names.count - start);
    for (uint32_t at = 0; job->ends_stack && at < depth; at++)
        if (job->ends_stack[names[at]])
            depth = at;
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
        const struct stack *stacks = worker->job->pass->unnamed->stacks.items;
        const struct stack *later = &stacks[MIN(at + STACKS_AHEAD, worker->slice.end - 1)];
        for (uint32_t depth = 0; depth < 80; depth += 16)
            prefetch(later->frames + MIN(depth, later->depth));
        worker->stacks[at - worker->slice.first] = name_stack(worker, &stacks[at]);
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    const struct profile *unnamed = job->pass->unnamed;
    size_t names = 0, problems = 0;
    for (size_t at = worker->slice.first; at < worker->slice.end; at++) {
        const struct named_stack *next = &worker->stacks[at - worker->slice.first];
        struct stack stack = unnamed->stacks.items[at];
        struct placing placing = {.hash = next->hash, .lasting = next->in_place};
        stack.depth = next->depth;
        stack.group = job->pass->groups[stack.group].named_group;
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

/* The named stacks take over the memory of the unnamed ones, which halves the peak. */
static void take_over_memory(struct profile *profile, struct profile *unnamed) {
    index_reserve(&profile->index, unnamed->stacks.count);
    free(profile->stacks.items);
    profile->stacks.items = unnamed->stacks.items;
    profile->stacks.capacity = unnamed->stacks.capacity;
    profile->frames = unnamed->frames;
    unnamed->frames = (struct arena){0};
}

static struct span function_in(struct span name) {
    frame_facts_cut(&name, &(struct frame_facts){0});
    return place_split(name).function;
}

struct error *name_stacks(const struct naming_pass *pass, struct profile *profile) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .deinit_worker = deinit_worker,
        .take = take,
        .process = process,
        .commit = commit,
    };
    struct profile *unnamed = pass->unnamed;
    struct job job = {
        .pass = pass,
        .profile = profile,
        .slicer = {.count = unnamed->stacks.count, .piece = STACKS_A_PIECE},
        /* Only for the first input, or memory would follow their number. */
        .in_place = !profile->stacks.count,
        .named_ids = xcalloc(unnamed->stacks.count, sizeof *job.named_ids),
    };
    frame_names_init(&job.names, &pass->locations->frames, pass->options, &profile->names,
                     pass->workers);
    create_quick_table(&job);
    index_deinit(&unnamed->index);
    if (job.in_place)
        take_over_memory(profile, unnamed);
    if (pass->ends_stack)
        job.ends_stack = xcalloc(names_count(&profile->names), sizeof *job.ends_stack);
    for (uint32_t id = 0; pass->ends_stack && id < names_count(&profile->names); id++)
        job.ends_stack[id] = pass->ends_stack(function_in(names_get(&profile->names, id)));
    struct error *error = pipeline_run(&steps, &job, pass->workers);
    for (size_t i = 0; !error && i < unnamed->runs.count; i++) {
        struct run run = unnamed->runs.items[i];
        run.stack = job.named_ids[run.stack];
        profile_add_run(profile, run);
    }
    if (job.in_place)
        unnamed->stacks.items = NULL;
    free(job.named_ids);
    frame_names_deinit(&job.names);
    free(job.quick_table);
    free(job.ends_stack);
    return error;
}
