/* Remembers what pairs of deep stacks share, as runs go back and forth between the same ones. */
#pragma once

#include "lib/base/id_map.h"
#include "lib/stacks/stack.h"

/* All zeros knows no pair. */
struct shared_depths {
    struct id_map pairs;
    id_list depths; /* By pair: the shared depth plus one. */
};

void shared_depths_deinit(struct shared_depths *known);

/* As stack_shared_depth, for stacks that their ids tell apart. */
uint32_t shared_depths_find(struct shared_depths *known, const struct stack *a,
                            const struct stack *b);
