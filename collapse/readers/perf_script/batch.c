#include "collapse/readers/perf_script/batch.h"

#include <stdlib.h>

void script_memory_init(struct script_memory *memory, const struct batch_options *options) {
    *memory = (struct script_memory){.options = *options, .sums.detail = options->frames.detail};
    frame_ids_init(&memory->frame_ids, &options->frames);
    known_lines_init(&memory->known);
}

void script_memory_deinit(struct script_memory *memory) {
    frame_ids_deinit(&memory->frame_ids);
    known_lines_deinit(&memory->known);
    sample_sums_deinit(&memory->sums);
}

void script_batch_deinit(struct script_batch *batch) {
    line_index_deinit(&batch->index);
    free(batch->samples.items);
    free(batch->frames.items);
}

void script_batch_add_damage(struct script_batch *batch, const char *cause) {
    damage_add(&batch->damage, batch->lines, cause);
}

struct stack_tail *script_batch_tail(struct script_batch *batch, const struct heading *heading) {
    return &batch->tails[(uint32_t)heading->task.tid % TAILS];
}

struct script_sample *script_batch_add_sample(struct script_batch *batch,
                                              const struct heading *heading, uint64_t line,
                                              size_t depth) {
    struct script_sample *sample = VECTOR_PUSH(batch->samples);
    *sample = (struct script_sample){.heading = *heading,
                                     .line = line,
                                     .depth = (uint32_t)depth,
                                     .change = TASK_SAMPLED,
                                     .count = 1,
                                     .weight = heading_weight(heading->fields, heading->period)};
    return sample;
}

void script_batch_release_sums(struct script_batch *batch) {
    struct sample_sums *sums = &batch->memory->sums;
    for (size_t i = 0; i < sums->list.count; i++) {
        const struct sample_sum *sum = &sums->list.items[i];
        if (!sum->count)
            continue;
        *VECTOR_PUSH(batch->samples) =
            (struct script_sample){.heading = sample_sums_heading(sums, sum),
                                   .line = batch->lines,
                                   .depth = sum->depth,
                                   .change = TASK_SAMPLED,
                                   .count = sum->count,
                                   .weight = sum->periods};
        id_list_add(&batch->frames, sums->frames.items + sum->first_frame, sum->depth);
    }
    sample_sums_clear(sums);
}
