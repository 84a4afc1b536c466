#include "lib/stacks/shared_depths.h"

#include <stdlib.h>

/* Comparing fewer frames is about as quick as a look-up. */
enum { LEAST_DEPTH = 512 };

void shared_depths_deinit(struct shared_depths *known) {
    id_map_deinit(&known->pairs);
    free(known->depths.items);
}

uint32_t shared_depths_find(struct shared_depths *known, const struct stack *a,
                            const struct stack *b) {
    if (MIN(a->depth, b->depth) < LEAST_DEPTH)
        return stack_shared_depth(a, b);
    uint64_t pair = (uint64_t)MIN(a->id, b->id) << 32 | MAX(a->id, b->id);
    uint32_t *depth = ID_MAP_ITEM(&known->pairs, known->depths, pair);
    if (!*depth)
        *depth = stack_shared_depth(a, b) + 1;
    return *depth - 1;
}
