/* Chooses the frames that are embedded for the viewer: the widest, and among equals the shallowest.
 */
#pragma once

#include "flame/model/graph.h"

/* Chooses at most BUDGET frames, and returns how many of each branch. The caller frees that. */
uint32_t *detail_choose(const struct graph *graph, uint64_t budget, uint64_t *left_out);
