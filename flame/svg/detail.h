/* Chooses the frames that are embedded for the viewer: the widest, and among equals the shallowest.
 */
#pragma once

#include "flame/model/graph.h"

struct detail {
    uint32_t *ends; /* By branch: where its embedded frames end. NULL if none is left out. */
    uint64_t kept;
    uint64_t left_out;
};

/* Chooses at most BUDGET frames. */
void detail_init(struct detail *detail, const struct graph *graph, uint64_t budget);
void detail_deinit(struct detail *detail);

/* The position after the last embedded frame of a branch. */
static inline uint32_t detail_end(const struct detail *detail, const struct tree *tree,
                                  size_t branch) {
    return detail->ends ? detail->ends[branch] : tree->branches.items[branch].to;
}
