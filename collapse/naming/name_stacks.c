/* Turning stacks of locations into stacks of names. */
#include <stdlib.h>

#include "collapse/locations/symbol_problems.h"
#include "lib/base/pipeline.h"

enum { STACKS_A_PIECE = 512 };
enum { MARK_SEVERAL = 1, MARK_DOUBT = 2, MARK_BITS = 2 };

struct job {
    const struct locations *locations;
    const struct profile *raw;
    struct profile *profile;
    struct doubts doubts;
    uint32_t *sole_names; /* By location: its name above the marks. */
    bool *ends;           /* By name, what the locations' ends_stack says. NULL without one. */
    struct slicer slicer; /* Of stacks, or of runs in a profile that keeps order. */
    bool in_place;        /* Names overwrite the locations, where they are no more. */
};

struct translated {
    uint32_t depth;
    uint32_t doubts;
    uint32_t hash;
    bool in_place;
};

struct worker {
    struct job *job;
    struct slice slice;
    id_list frames; /* Of the stacks that are not in place, one after the other. */
    id_list doubts;
    struct translated stacks[STACKS_A_PIECE + PROFILE_LOOKAHEAD];
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    free(worker->frames.items);
    free(worker->doubts.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static const struct stack *stack_at(const struct profile *raw, size_t at) {
    return &raw->stacks.items[raw->keep_order ? raw->runs.items[at].stack : at];
}

static void expand_slowly(const struct locations *locations, const struct stack *stack,
                          id_list *out) {
    for (uint32_t at = 0; at < stack->depth; at++) {
        struct location_names names = locations->named.items[stack->frames[at]];
        if (names.count == 1)
            *VECTOR_PUSH(*out) = names.first;
        else
            id_list_add(out, locations->names.items + names.first, names.count);
    }
}

/* Most locations have one name and no doubt, and need only a look at a table that is small. */
static void expand(struct worker *worker, const struct stack *stack) {
    const struct job *job = worker->job;
    const uint32_t *table = job->sole_names, *from = stack->frames;
    id_list *out = &worker->frames;
    uint32_t *to = VECTOR_RESERVE(*out, out->count + stack->depth) + out->count, marks = 0;
    for (uint32_t at = 0, depth = stack->depth; at < depth; at++) {
        marks |= table[from[at]];
        to[at] = table[from[at]] >> MARK_BITS;
    }
    if (marks & MARK_DOUBT)
        doubts_find(&job->doubts, stack, &worker->doubts);
    if (marks & MARK_SEVERAL)
        expand_slowly(job->locations, stack, out);
    else
        out->count += stack->depth;
}

static uint32_t *find_sole_names(const struct locations *locations, const struct doubts *doubts) {
    uint32_t *table = xcalloc(locations->list.count, sizeof *table);
    for (size_t i = 0; i < locations->list.count; i++) {
        struct location_names names = locations->named.items[i];
        table[i] = names.count == 1 && names.first <= UINT32_MAX >> MARK_BITS
                       ? names.first << MARK_BITS
                       : MARK_SEVERAL;
        table[i] |= doubts->by_location[i] == NO_ID ? 0 : MARK_DOUBT;
    }
    return table;
}

static struct translated translate(struct worker *worker, const struct stack *stack) {
    const struct job *job = worker->job;
    size_t start = worker->frames.count, doubts = worker->doubts.count;
    expand(worker, stack);
    const uint32_t *names = worker->frames.items + start;
    uint32_t depth = (uint32_t)(worker->frames.count - start);
    for (uint32_t at = 0; job->ends && at < depth; at++)
        if (job->ends[names[at]])
            depth = at;
    bool in_place = job->in_place && depth <= stack->depth;
    if (in_place)
        memcpy(stack->frames, names, depth * sizeof *names);
    worker->frames.count = in_place ? start : start + depth;
    return (struct translated){.depth = depth,
                               .doubts = (uint32_t)(worker->doubts.count - doubts),
                               .hash = frames_hash(names, depth),
                               .in_place = in_place};
}

static void process(void *context) {
    struct worker *worker = context;
    worker->frames.count = worker->doubts.count = 0;
    for (size_t at = worker->slice.first; at < worker->slice.end; at++)
        worker->stacks[at - worker->slice.first] =
            translate(worker, stack_at(worker->job->raw, at));
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    const struct profile *raw = job->raw;
    size_t frames = 0, doubts = 0;
    for (size_t at = worker->slice.first; at < worker->slice.end; at++) {
        const struct translated *next = &worker->stacks[at - worker->slice.first];
        struct stack stack = *stack_at(raw, at);
        struct placing placing = {.thread = 0, .hash = next->hash, .lasting = next->in_place};
        stack.depth = next->depth;
        if (!next->in_place) {
            stack.frames = worker->frames.items + frames;
            frames += stack.depth;
        }
        if (raw->keep_order) {
            memcpy(stack.weights, raw->runs.items[at].weights, sizeof stack.weights);
            placing.thread = raw->runs.items[at].thread;
        }
        for (uint32_t i = 0; i < next->doubts; i++)
            job->doubts.weights[worker->doubts.items[doubts++]] += stack.weights[AFTER];
        profile_prefetch(job->profile, next[PROFILE_LOOKAHEAD].hash,
                         next[PROFILE_LOOKAHEAD / 2].hash, next[PROFILE_LOOKAHEAD / 4].hash);
        TRY(profile_place(job->profile, &stack, placing));
    }
    return NULL;
}

struct error *locations_translate(struct locations *locations, struct profile *raw,
                                  struct collector *collector, const char *input_name) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .init_worker = NULL,
                                                .deinit_worker = deinit_worker,
                                                .take = take,
                                                .process = process,
                                                .commit = commit};
    struct profile *profile = &collector->profile;
    struct job job = {
        .locations = locations,
        .raw = raw,
        .profile = profile,
        .slicer = {.count = raw->keep_order ? raw->runs.count : raw->stacks.count,
                   .piece = STACKS_A_PIECE},
        /* Only for the first input, or memory would follow their number. Runs share stacks. */
        .in_place = !profile->frames.total && !raw->keep_order};
    doubts_init(&job.doubts, locations);
    job.sole_names = find_sole_names(locations, &job.doubts);
    index_deinit(&raw->index);
    if (job.in_place) {
        index_reserve(&profile->index, raw->stacks.count / 2);
        VECTOR_RESERVE(profile->stacks, raw->stacks.count);
        profile->frames = raw->frames;
        raw->frames = (struct arena){0};
    }
    if (locations->ends_stack)
        job.ends = xcalloc(names_count(&profile->names), sizeof *job.ends);
    for (uint32_t id = 0; locations->ends_stack && id < names_count(&profile->names); id++)
        job.ends[id] = locations->ends_stack(names_get(&profile->names, id));
    struct error *error = pipeline_run(&steps, &job, collector->settings->parallelism.workers);
    doubts_note(&job.doubts, raw->totals[AFTER], collector->messages, input_name);
    doubts_deinit(&job.doubts);
    free(job.sole_names);
    free(job.ends);
    return error;
}
