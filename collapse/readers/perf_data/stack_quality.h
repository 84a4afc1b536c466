/* How many of a recording's stacks are incomplete, in which way, and what to do about it. */
#pragma once

#include "collapse/core/depth_limit.h"
#include "collapse/readers/perf_data/stacks.h"
#include "lib/io/input.h"

/* All zeros is a new one. It counts only the samples of events that are kept. */
struct stack_quality {
    uint64_t samples;
    uint64_t cut; /* Those that are stitched are not counted here. */
    uint64_t stitched;
    uint64_t lost;
    uint64_t lacking_caller;
    uint32_t copy_size;
    struct deepest_chains deepest; /* Of events that leave the limit to the kernel. */
    struct deepest_chains at_own_limit;
};

static inline void stack_quality_add(struct stack_quality *quality, const struct attr *attr,
                                     const struct stack_facts *facts, bool stitched) {
    quality->samples++;
    quality->stitched += stitched;
    quality->cut += facts->source == STACK_CUT && !stitched;
    quality->lost += facts->source == STACK_LOST;
    quality->lacking_caller += facts->lacks_caller;
    quality->copy_size = MAX(quality->copy_size, facts->copy_size);
    if (!attr->most_frames)
        deepest_chains_add(&quality->deepest, facts->chain_depth);
    else if (facts->chain_depth == attr->most_frames)
        deepest_chains_add(&quality->at_own_limit, facts->chain_depth);
}

/* STITCHING says whether --stitch was given. */
void stack_quality_report(const struct stack_quality *quality, bool stitching,
                          const struct input *input);
