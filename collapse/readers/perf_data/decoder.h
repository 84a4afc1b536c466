/* Turns a batch of records into samples whose stacks hold locations. Each worker has a decoder. */
#pragma once

#include "collapse/locations/outline.h"
#include "collapse/locations/skipped_callers.h"
#include "collapse/readers/perf_data/sample_batch.h"
#include "collapse/readers/perf_data/stacks.h"

struct decoded_sample {
    struct sample sample; /* Its event is not set yet. */
    struct attr *attr;
    struct span payload; /* Of a tracepoint. */
    enum task_change change;
    bool is_deferred_chain; /* It is only the user frames of the samples that have its cookie. */
    struct stack_facts facts;
    const struct mapped_file *files; /* Of its process. */
};

struct decoder {
    struct stack_builder builder;
    struct caller_cache callers;
    caller_queries queries;
    struct outliner outliner;

    /* These are of the last batch, and point into it. */
    VECTOR(struct decoded_sample) samples;
    id_list own_frames; /* As the builder gives them. */
    id_list frames;
    VECTOR(struct outline) outlines;
    id_list outline_depths;
    struct damage damage;
};

/*
 * RULES and CALLERS are shared by all decoders. CALLERS is NULL for --as-recorded, and
 * KEEPS_STACK_POINTERS is for --stitch.
 */
void decoder_init(struct decoder *decoder, struct unwind_rules *rules,
                  struct skipped_callers *callers, bool keeps_stack_pointers);
void decoder_deinit(struct decoder *decoder);

void decoder_decode(struct decoder *decoder, const struct sample_batch *batch);
