/*
 * Newer kernels sample only the kernel's frames at once, and send the user frames when the thread
 * is on its way back to user space. Such samples wait here for the rest of their stack.
 */
#pragma once

#include "collapse/readers/perf_data/decoder.h"

typedef struct error *sample_sink(void *context, struct decoded_sample *decoded);

/* Set the first two members and zero the rest. */
struct deferred {
    sample_sink *pass_on;
    void *context;
    struct id_map tids;
    VECTOR(struct waiting_thread) threads;
    id_list joined;
};

void deferred_deinit(struct deferred *deferred);

/* Whether deferred_add would pass the sample on at once. Nearly all are such. */
static inline bool deferred_is_complete(const struct decoded_sample *decoded) {
    return !decoded->facts.cookie && !decoded->is_deferred_chain && decoded->change == TASK_SAMPLED;
}

/* Passes on what is complete now. A thread's task changes stay behind its samples that wait. */
MUST_CHECK struct error *deferred_add(struct deferred *deferred, struct decoded_sample *decoded);

/* Passes on the samples whose user frames never came. */
MUST_CHECK struct error *deferred_finish(struct deferred *deferred);
