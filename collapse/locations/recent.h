/* The look-up for the latest stacks of an input that is still being read. */
#pragma once

#include "collapse/locations/locations.h"
#include "lib/stacks/stack_log.h"

/* How far the JIT maps have been read. All zeros is the start. */
struct growing_maps {
    VECTOR(struct growing_map) by_module;
};

void growing_maps_deinit(struct growing_maps *maps);

/*
 * Gives frames to the locations of LOG, whose stacks are later than those of the call before. JIT
 * code gets a name if its map, as it is now, leaves no choice. Returns by raw frame whether LOG
 * uses it, for the caller to free.
 */
bool *recent_resolve(struct locations *locations, struct growing_maps *maps, struct stack_log *log);
