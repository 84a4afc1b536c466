/* Turns a batch of records into samples whose stacks hold locations. Each worker has a decoder. */
#pragma once

#include "collapse/locations/outline.h"
#include "collapse/locations/skipped_callers.h"
#include "collapse/readers/perf_data/sample_batch.h"
#include "collapse/readers/perf_data/stacks.h"

struct decoded_sample {
    struct sample sample; /* Its event is not set yet, nor its stack unless that is an outline. */
    /* The frames after the shared root are these of the decoder's, the leaf first. */
    uint32_t first_own;
    struct attr *attr;
    struct span payload; /* Of a tracepoint. */
    enum task_change change;
    bool is_deferred_chain; /* It is only the user frames of the samples that have its cookie. */
    struct stack_facts facts;
};

struct decoder {
    struct stack_builder builder;
    struct caller_cache callers;
    caller_queries queries;
    struct outliner outliner;

    /* These are of the last batch, and point into it. */
    VECTOR(struct decoded_sample) samples;
    id_list own_frames;
    id_list outlines;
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

/* Writes the frames after the sample's shared root to where they belong in STACK. */
static inline void decoder_put_own(const struct decoder *decoder,
                                   const struct decoded_sample *decoded, uint32_t *stack) {
    const uint32_t *own = decoder->own_frames.items + decoded->first_own;
    for (uint32_t at = decoded->sample.depth, shared = decoded->facts.root.depth; at > shared;)
        stack[--at] = *own++;
}
