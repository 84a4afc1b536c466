#include "collapse/readers/jfr/batch.h"

#include <stdlib.h>

/* async-profiler writes one event for up to this many samples of a sleeping thread. */
enum { MOST_MOMENTS = 1000 };

struct group_key {
    uint64_t kind;
    uint64_t thread;
    uint64_t stack;
    uint64_t label;
};

static struct span keep_text(struct jfr_batch *batch, struct span text) {
    return names_get(&batch->texts, names_intern(&batch->texts, text));
}

static struct jfr_group make_group(struct jfr_batch *batch, const struct jfr_part *part,
                                   const struct jfr_sample *sample) {
    struct jfr_describer *describer = &batch->stacks.describer;
    struct jfr_record thread;
    jfr_pools_follow(describer->pools, &sample->record, ROLE_THREAD, &thread);
    struct jfr_group group = {.kind = sample->kind,
                              .task = jfr_describe_thread(describer, &thread)};
    group.task.comm = keep_text(batch, group.task.comm);
    group.task.pid = part->pid;
    group.task.has_pid = part->pid > 0;
    if (batch->needs_labels) {
        group.label = jfr_describe_label(describer, &sample->record);
        group.label.value = keep_text(batch, group.label.value);
    }
    /* The JDK writes an Error as an exception in Throwable's constructor, and again in Error's. */
    group.is_repeat =
        sample->kind == KIND_EXCEPTION &&
        span_equal(jfr_describe_leaf(describer, &sample->record), SPAN("java.lang.Error.<init>"));
    if (part->kept_kinds >> sample->kind & 1)
        group.stack = jfr_stacks_get(&batch->stacks, sample->record.values[ROLE_STACK]);
    return group;
}

/* Spreads the samples that one event stands for evenly over its time. */
static void add_moments(struct jfr_batch *batch, const struct jfr_sample *sample, uint32_t group) {
    uint64_t time = jfr_date(&batch->chunk.header, sample->record.values[ROLE_START_TIME]);
    uint32_t pieces = sample->duration ? MIN(sample->count, MOST_MOMENTS) : 1;
    uint64_t step = pieces > 1 ? sample->duration / (pieces - 1) : 0;
    bool is_wait = WAIT_KINDS >> sample->kind & 1;
    for (uint32_t i = 0; i < pieces; i++) {
        uint32_t count = sample->count / pieces + (i < sample->count % pieces);
        *VECTOR_PUSH(batch->moments) =
            (struct jfr_moment){.time = time + i * step,
                                .weight = pieces > 1 ? count : sample->weight,
                                .group = group,
                                .count = count,
                                .is_wait = is_wait};
    }
}

/* The kinds whose weights depend on other events, so that the survey's totals are not final. */
enum {
    REWEIGHED_KINDS = 1 << KIND_ALLOC | 1 << KIND_LIVE | 1 << KIND_MALLOC | 1 << KIND_EXCEPTION
};

static uint64_t final_weight(const struct jfr_batch *batch, const struct jfr_part *part,
                             const struct jfr_sample *sample, const struct task *task) {
    /* This is what async-profiler had the object stand for when it sampled its allocation. */
    if (sample->kind == KIND_LIVE)
        return MAX(sample->weight, part->alloc_interval);
    if (sample->kind == KIND_MALLOC)
        return MAX(sample->weight, part->malloc_interval);
    /* The sample of a virtual thread counts from its carrier's last, not from its own. */
    if (sample->kind != KIND_ALLOC || !task->has_tid)
        return sample->weight;
    return jfr_first_allocations_weigh(batch->first_allocations, sample->position, sample->weight);
}

static void add_block(struct jfr_batch *batch, const struct jfr_sample *sample, uint32_t group) {
    const uint64_t *values = sample->record.values;
    *VECTOR_PUSH(batch->blocks) =
        (struct block_event){.time = jfr_date(&batch->chunk.header, values[ROLE_START_TIME]),
                             .pointer = values[ROLE_ADDRESS],
                             .bytes = sample->weight,
                             .site = group,
                             .thread = (uint32_t)values[ROLE_THREAD]};
}

static void add_sample(struct jfr_batch *batch, const struct jfr_part *part,
                       struct jfr_sample *sample) {
    const uint64_t *values = sample->record.values;
    bool is_kept = part->kept_kinds >> sample->kind & 1;
    struct group_key key = {.kind = sample->kind,
                            .thread = values[ROLE_THREAD],
                            .stack =
                                is_kept || sample->kind == KIND_EXCEPTION ? values[ROLE_STACK] : 0};
    /* An event has one of the two, and the other is 0. */
    if (batch->needs_labels)
        key.label = values[ROLE_CLASS] | values[ROLE_STATE];
    uint32_t id = names_intern(&batch->group_keys, (struct span){(const char *)&key, sizeof key});
    if (id == batch->groups.count)
        *VECTOR_PUSH(batch->groups) = make_group(batch, part, sample);
    if (batch->groups.items[id].is_repeat)
        return;
    uint64_t weight = final_weight(batch, part, sample, &batch->groups.items[id].task);
    if (is_kept && weight < sample->weight)
        batch->early_bytes += weight_of(sample->weight - weight);
    if (!weight && sample->weight)
        return;
    sample->weight = weight;
    batch->groups.items[id].weight += weight_of(sample->weight);
    batch->groups.items[id].count += sample->count;
    bool is_block = batch->needs_blocks && sample->kind == KIND_MALLOC;
    if (is_block)
        add_block(batch, sample, id);
    if (batch->needs_times && !(is_block && batch->needs_only_blocks))
        add_moments(batch, sample, id);
}

/* Of a kind that is left out only the total is told. The survey has it, unless some are selected.
 */
static uint32_t add_totals(struct jfr_batch *batch, const struct jfr_part *part) {
    if (batch->needs_times || batch->needs_labels || batch->needs_tasks)
        return 0;
    uint32_t kinds = part->kinds & ~part->kept_kinds & ~(uint32_t)REWEIGHED_KINDS;
    for (enum jfr_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        struct group_key key = {.kind = kind};
        names_intern(&batch->group_keys, (struct span){(const char *)&key, sizeof key});
        *VECTOR_PUSH(batch->groups) = (struct jfr_group){.kind = kind,
                                                         .task.comm = SPAN(""),
                                                         .weight = part->weights[kind],
                                                         .count = part->counts[kind]};
    }
    return kinds;
}

static void add_samples(struct jfr_batch *batch, const struct jfr_part *part,
                        const struct jfr_pools *pools) {
    uint32_t kinds = part->kinds & ~add_totals(batch, part) & ~(1U << KIND_FREE);
    kinds |= (uint32_t)batch->needs_blocks << KIND_FREE;
    struct jfr_samples samples;
    jfr_stacks_start_chunk(&batch->stacks, pools);
    jfr_samples_init(&samples, pools);
    jfr_samples_narrow(&samples, kinds);
    for (struct jfr_sample sample = {0}; jfr_samples_next(&samples, &sample);)
        if (sample.kind == KIND_FREE)
            add_block(batch, &sample, NO_ID);
        else if (kinds >> sample.kind & 1)
            add_sample(batch, part, &sample);
    jfr_samples_deinit(&samples);
}

const char *jfr_batch_decode(struct jfr_batch *batch, const struct file_part *file,
                             const struct jfr_part *part) {
    names_deinit(&batch->group_keys);
    batch->group_keys = (struct names){0};
    batch->groups.count = batch->moments.count = batch->blocks.count = 0;
    batch->early_bytes = 0;
    const char *problem = jfr_chunk_load(&batch->chunk, file, &part->header);
    if (problem)
        return problem;
    struct jfr_pools pools;
    if (jfr_pools_init(&pools, &batch->chunk, NO_ID))
        add_samples(batch, part, &pools);
    else
        problem = JFR_BAD_POOLS;
    jfr_pools_deinit(&pools);
    return problem;
}

void jfr_batch_deinit(struct jfr_batch *batch) {
    jfr_stacks_deinit(&batch->stacks);
    jfr_chunk_deinit(&batch->chunk);
    names_deinit(&batch->group_keys);
    names_deinit(&batch->texts);
    free(batch->groups.items);
    free(batch->moments.items);
    free(batch->blocks.items);
}
