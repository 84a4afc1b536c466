/* Call chains that stop at a limit on their depth, and so have lost their roots. */
#pragma once

#include "lib/io/input.h"

/* All zeros is a new one. */
struct deepest_chains {
    uint32_t depth;
    uint64_t count;
};

static inline void deepest_chains_add_several(struct deepest_chains *deepest, uint32_t depth,
                                              uint64_t count) {
    if (depth > deepest->depth)
        *deepest = (struct deepest_chains){.depth = depth};
    deepest->count += depth == deepest->depth ? count : 0;
}

static inline void deepest_chains_add(struct deepest_chains *deepest, uint32_t depth) {
    deepest_chains_add_several(deepest, depth, 1);
}

enum depth_limit {
    DEPTH_BY_EVENT,  /* The recording states the limit, and the chains are at it. */
    DEPTH_BY_KERNEL, /* No recording states kernel.perf_event_max_stack. */
    DEPTH_BY_KERNEL_OR_SCRIPT,
};

/* Notes the chains if they are at a limit, and a notable share of all SAMPLES. */
void deepest_chains_report(struct deepest_chains deepest, enum depth_limit limit, uint64_t samples,
                           const struct input *input);
