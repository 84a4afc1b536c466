/*
 * The outline of a stack: which modules it passes through, and no more. Far fewer outlines than
 * stacks differ, which is what makes a table by library quick.
 */
#pragma once

#include "collapse/locations/address_cache.h"

/* One for each thread. All zeros is a new one. */
struct outliner {
    id_list modules; /* By location: the location that stands for all of its module. */
};

void outliner_deinit(struct outliner *outliner);

/* Learns the locations that were added since the last call. */
void outliner_update(struct outliner *outliner, struct shared_locations *shared);

/*
 * Replaces FRAMES, which are root first, with their outline, and returns its depth. It keeps the
 * outermost two frames, which show whether unwinding went wrong, each other module once, the leaf,
 * and the frame that --no-kernel makes the leaf.
 */
uint32_t outliner_reduce(const struct outliner *outliner, uint32_t *frames, uint32_t depth);
