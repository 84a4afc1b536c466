/* How many of a recording's stacks are incomplete, in which way, and what to do about it. */
#pragma once

#include "collapse/readers/perf_data/stacks.h"
#include "lib/io/input.h"

/* Enough to give a share to within about three points. */
enum { MOST_CHECKED_LEAVES = 1024 };

/* All zeros is a new one. It counts only the samples of events that are kept. */
struct stack_quality {
    uint64_t samples;
    uint64_t cut; /* Those that are stitched are not counted here. */
    uint64_t stitched;
    uint32_t copy_size;

    /* The leaf of every 2^SPACING-th sample. They thin out as more samples come. */
    uint32_t leaves[MOST_CHECKED_LEAVES];
    size_t leaf_count;
    unsigned spacing;
};

void stack_quality_keep_leaf(struct stack_quality *quality, uint32_t leaf);

static inline void stack_quality_add(struct stack_quality *quality, const struct stack_facts *facts,
                                     bool stitched) {
    if (quality->samples++ % (UINT64_C(1) << quality->spacing) == 0)
        stack_quality_keep_leaf(quality, facts->unchecked_leaf);
    quality->stitched += stitched;
    quality->cut += facts->source == STACK_CUT && !stitched;
    quality->copy_size = MAX(quality->copy_size, facts->copy_size);
}

/* STITCHING says whether --stitch was given. ARCHITECTURE may be NULL. */
void stack_quality_report(const struct stack_quality *quality, struct unwind_rules *rules,
                          const struct architecture *architecture, bool stitching,
                          const struct input *input);
