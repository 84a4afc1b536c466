/* Which of a site's bytes were allocated within --time, where frees do not name their blocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/alloc.h"

struct layer {
    uint64_t bytes;
    uint32_t below; /* A position plus one, or 0. */
    bool is_kept;
};

/* Each site has a pile of layers, the newest on top. All zeros is empty. */
struct layers {
    VECTOR(struct layer) list;
};

/* *TOP stands for the site's pile, and starts as 0. */
void layers_add(struct layers *layers, uint32_t *top, uint64_t bytes, bool is_kept);

/* Takes *BYTES off the pile, and returns how many were kept ones. Leaves in *BYTES those it lacks.
 */
uint64_t layers_remove(struct layers *layers, uint32_t *top, uint64_t *bytes);
