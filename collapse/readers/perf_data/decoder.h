/* Turns a batch of records into samples whose stacks hold locations. Each worker has a decoder. */
#pragma once

#include "collapse/locations/outline.h"
#include "collapse/locations/skipped_callers.h"
#include "collapse/readers/perf_data/sample_batch.h"
#include "collapse/readers/perf_data/stacks.h"

struct decoded_sample {
    struct sample sample; /* Its event is not set yet, nor its stack unless that is an outline. */
    /* The frames after the shared root are these of its batch's, the leaf first. */
    uint32_t first_own;
    struct attr *attr;
    struct span payload; /* Of a tracepoint. */
    enum task_change change;
    bool is_deferred_chain; /* It is only the user frames of the samples that have its cookie. */
    struct stack_facts facts;
};

/* The samples of a batch, which point into it. All zeros is an empty one. */
struct decoded_batch {
    VECTOR(struct decoded_sample) samples;
    id_list own_frames;
    id_list outlines;
    stack_pointer_list stack_pointers; /* Only for --stitch. */
    struct damage damage;
};

void decoded_batch_deinit(struct decoded_batch *batch);

struct decoder {
    struct stack_builder builder;
    struct caller_cache callers;
    caller_queries queries;
    struct outliner outliner;
    id_list outline_depths;
    struct decoded_batch out; /* Only while it decodes. */
};

/*
 * RULES and CALLERS are shared by all decoders. CALLERS is NULL for --as-recorded, and
 * KEEPS_STACK_POINTERS is for --stitch.
 */
void decoder_init(struct decoder *decoder, struct unwind_rules *rules,
                  struct skipped_callers *callers, bool keeps_stack_pointers);
void decoder_deinit(struct decoder *decoder);

/* Replaces the contents of RESULT. */
void decoder_decode(struct decoder *decoder, const struct sample_batch *batch,
                    struct decoded_batch *result);

/* Writes the frames after the sample's shared root to where they belong in STACK. */
static inline void decoded_batch_put_own(const struct decoded_batch *batch,
                                         const struct decoded_sample *decoded, uint32_t *stack) {
    const uint32_t *own = batch->own_frames.items + decoded->first_own;
    for (uint32_t at = decoded->sample.depth, shared = decoded->facts.root.depth; at > shared;)
        stack[--at] = *own++;
}
