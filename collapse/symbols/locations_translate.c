/* Turning stacks of locations into stacks of names. */
#include <stdlib.h>

#include "collapse/symbols/locations.h"
#include "lib/pipeline.h"

enum { STACKS_A_PIECE = 1024 };

struct job {
    const struct locations *locations;
    const struct profile *raw;
    struct profile *profile;
    bool *ends;           /* By name, what the locations' ends_stack says. NULL without one. */
    struct slicer slicer; /* Of stacks, or of runs in a profile that keeps order. */
};

struct worker {
    struct job *job;
    struct slice slice;
    id_list frames;
    uint32_t depths[STACKS_A_PIECE];
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    free(worker->frames.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static const struct stack *stack_at(const struct profile *raw, size_t at) {
    return &raw->stacks.items[raw->keep_order ? raw->runs.items[at].stack : at];
}

static void expand(const struct locations *locations, const struct stack *stack, id_list *out) {
    const struct location_names *named = locations->named.items;
    uint32_t *frames = VECTOR_RESERVE(*out, out->count + stack->depth);
    size_t count = out->count;
    for (uint32_t at = 0; at < stack->depth; at++) {
        struct location_names names = named[stack->frames[at]];
        if (names.count == 1) {
            frames[count++] = names.first;
            continue;
        }
        frames = VECTOR_RESERVE(*out, count + names.count + stack->depth - at);
        memcpy(frames + count, locations->names.items + names.first, names.count * sizeof *frames);
        count += names.count;
    }
    out->count = count;
}

static void process(void *context) {
    struct worker *worker = context;
    worker->frames.count = 0;
    for (size_t at = worker->slice.first; at < worker->slice.end; at++) {
        size_t before = worker->frames.count;
        expand(worker->job->locations, stack_at(worker->job->raw, at), &worker->frames);
        for (size_t i = before; worker->job->ends && i < worker->frames.count; i++)
            if (worker->job->ends[worker->frames.items[i]])
                worker->frames.count = i;
        worker->depths[at - worker->slice.first] = (uint32_t)(worker->frames.count - before);
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    const struct profile *raw = worker->job->raw;
    uint32_t *frames = worker->frames.items;
    for (size_t at = worker->slice.first; at < worker->slice.end; at++) {
        struct stack stack = *stack_at(raw, at);
        stack.frames = frames;
        stack.depth = worker->depths[at - worker->slice.first];
        frames += stack.depth;
        if (at + 1 < worker->slice.end)
            profile_prefetch(worker->job->profile, frames,
                             worker->depths[at + 1 - worker->slice.first]);
        if (raw->keep_order)
            memcpy(stack.weights, raw->runs.items[at].weights, sizeof stack.weights);
        TRY(profile_add(worker->job->profile, &stack,
                        raw->keep_order ? raw->runs.items[at].thread : 0));
    }
    return NULL;
}

struct error *locations_translate(struct locations *locations, const struct profile *raw,
                                  struct collector *collector, const char *input_name) {
    static const struct pipeline_steps steps = {
        sizeof(struct worker), NULL, deinit_worker, take, process, commit};
    struct job job = {locations,
                      raw,
                      &collector->profile,
                      NULL,
                      {raw->keep_order ? raw->runs.count : raw->stacks.count, STACKS_A_PIECE}};
    locations_note(locations, raw, collector->messages, input_name);
    const struct names *names = &collector->profile.names;
    if (locations->ends_stack)
        job.ends = xcalloc(names_count(names), sizeof *job.ends);
    for (uint32_t id = 0; locations->ends_stack && id < names_count(names); id++)
        job.ends[id] = locations->ends_stack(names_get(names, id));
    struct error *error = pipeline_run(&steps, &job, collector->settings->parallelism.workers);
    free(job.ends);
    return error;
}
