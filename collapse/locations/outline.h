/*
 * The outline of a stack: which modules it passes through, and no more. Far fewer outlines than
 * stacks differ, which is what makes a table by library quick.
 */
#pragma once

#include "collapse/locations/address_cache.h"

/* One for each thread. All zeros is a new one. */
struct outliner {
    id_list modules;      /* By location: the location that stands for all of its module. */
    VECTOR(bool) is_kept; /* By location, for the outline in hand. */
};

void outliner_deinit(struct outliner *outliner);

/* Learns the locations that were added since the last call. */
void outliner_update(struct outliner *outliner, struct shared_locations *shared);

struct outline {
    uint32_t *frames; /* Root first. */
    uint32_t *depths; /* Where each of them was in the stack. */
    uint32_t count;
};

/*
 * Makes STACK, which has room for its depths, an outline. That keeps the outermost two frames,
 * which show whether unwinding went wrong, each other module once, the leaf, and the frame that
 * --no-kernel makes the leaf.
 *
 * To save time, SHARED may say how many user callers at its root the EARLIER one's stack had too.
 */
void outliner_reduce(struct outliner *outliner, struct outline *stack,
                     const struct outline *earlier, uint32_t shared);
