/* Chooses the frames that are embedded for the viewer: the widest, and among equals the shallowest.
 */
#pragma once

#include "flame/model/graph.h"

/* Returns how many frames of each branch are chosen. The caller frees the array. */
uint32_t *detail_choose(const struct graph *graph, uint64_t *left_out);
