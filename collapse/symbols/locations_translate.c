/* Turning stacks of locations into stacks of names. */
#include <stdlib.h>

#include "collapse/symbols/locations.h"
#include "lib/pipeline.h"
#include "lib/sort.h"

enum { STACKS_A_PIECE = 1024, MOST_LISTED = 5 };

struct job {
    const struct locations *locations;
    const struct profile *raw;
    struct profile *profile;
    size_t count; /* Of stacks, or of runs in a profile that keeps order. */
    size_t next;
};

struct worker {
    struct job *job;
    size_t first;
    size_t end;
    id_list frames;
    uint32_t depths[STACKS_A_PIECE];
};

static void *create_worker(void *job) {
    struct worker *worker = xcalloc(1, sizeof *worker);
    worker->job = job;
    return worker;
}

static void destroy_worker(void *context) {
    struct worker *worker = context;
    free(worker->frames.items);
    free(worker);
}

static bool take(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    worker->first = job->next;
    worker->end = job->next = MIN(job->next + STACKS_A_PIECE, job->count);
    return job->next < job->count;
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
    for (size_t at = worker->first; at < worker->end; at++) {
        size_t before = worker->frames.count;
        expand(worker->job->locations, stack_at(worker->job->raw, at), &worker->frames);
        worker->depths[at - worker->first] = (uint32_t)(worker->frames.count - before);
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    const struct profile *raw = worker->job->raw;
    uint32_t *frames = worker->frames.items;
    for (size_t at = worker->first; at < worker->end; at++) {
        struct stack stack = *stack_at(raw, at);
        stack.frames = frames;
        stack.depth = worker->depths[at - worker->first];
        frames += stack.depth;
        if (raw->keep_order)
            memcpy(stack.weights, raw->runs.items[at].weights, sizeof stack.weights);
        TRY(profile_add(worker->job->profile, &stack,
                        raw->keep_order ? raw->runs.items[at].thread : 0));
    }
    return NULL;
}

struct loss {
    uint64_t rank;
    weight_t weight;
    size_t last_stack; /* Plus one, so that a stack counts once. */
    const struct module *module;
};

static bool is_lost(const struct module *module) {
    return module->state == MODULE_MISSING || module->state == MODULE_CHANGED;
}

static void weigh_losses(const struct locations *locations, const struct profile *raw,
                         struct loss *losses) {
    for (size_t i = 0; i < raw->stacks.count; i++) {
        const struct stack *stack = &raw->stacks.items[i];
        for (uint32_t at = 0; at < stack->depth; at++) {
            const struct location *location = &locations->list.items[stack->frames[at]];
            if (location->module == NO_ID || losses[location->module].last_stack == i + 1)
                continue;
            losses[location->module].last_stack = i + 1;
            losses[location->module].weight += stack->weights[AFTER];
        }
    }
}

static void note_losses(const struct locations *locations, const struct profile *raw,
                        struct messages *messages, const char *input_name) {
    size_t total = locations->modules.list.count, count = 0;
    for (size_t i = 0; i < total; i++)
        count += is_lost(locations->modules.list.items[i]);
    if (!count || messages->quiet)
        return;
    struct loss *losses = xcalloc(total, sizeof *losses);
    weigh_losses(locations, raw, losses);
    count = 0;
    for (size_t i = 0; i < total; i++)
        if (losses[i].weight && is_lost(locations->modules.list.items[i]))
            losses[count++] = (struct loss){~(uint64_t)(losses[i].weight / WEIGHT_ONE),
                                            losses[i].weight, 0, locations->modules.list.items[i]};
    sort_by_key(losses, count, sizeof *losses);
    struct buffer text = {0};
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
        buffer_printf(&text, "%s%s (%s, in %.1f%%)", i ? ", " : "", losses[i].module->identity.path,
                      losses[i].module->state == MODULE_CHANGED ? "rebuilt" : "not found",
                      weight_percent(losses[i].weight, raw->totals[AFTER]));
    if (count > MOST_LISTED)
        buffer_printf(&text, " and %zu more", count - MOST_LISTED);
    if (count)
        messages_note(messages,
                      "%s: no names from %s; point --symfs at the files that ran, and "
                      "--kallsyms at the kernel's symbols",
                      input_name, buffer_string(&text));
    buffer_deinit(&text);
    free(losses);
}

struct error *locations_translate(struct locations *locations, const struct profile *raw,
                                  struct collector *collector, const char *input_name) {
    static const struct pipeline_steps steps = {create_worker, destroy_worker, take, process,
                                                commit};
    struct job job = {locations, raw, &collector->profile,
                      raw->keep_order ? raw->runs.count : raw->stacks.count, 0};
    note_losses(locations, raw, collector->messages, input_name);
    return pipeline_run(&steps, &job, collector->settings->parallelism.workers);
}
