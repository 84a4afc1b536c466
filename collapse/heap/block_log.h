/*
 * Allocations and frees that come in any order, and go to a heap in order of time. A long log waits
 * in a temporary file, so that memory does not follow its length.
 */
#pragma once

#include "collapse/heap/blocks.h"

typedef VECTOR(struct block_event) block_events;

/* All zeros is empty. */
struct block_log {
    bool lacks_allocations; /* They are sampled and frees are not, so unknown frees need no note. */
    bool is_shuffled;
    uint64_t last_time;
    block_events recent;
    FILE *file; /* Sorted runs of one length. */
    size_t stored_runs;
};

void block_log_deinit(struct block_log *log);

MUST_CHECK struct error *block_log_add(struct block_log *log, struct block_event event);

/* Tells the heap of all events, and finishes it. */
MUST_CHECK struct error *block_log_finish(struct block_log *log, struct heap *heap,
                                          const struct input *input);
