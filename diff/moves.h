/* Functions that only one side has, but whose weight is on the other side too, in the same place.
 */
#pragma once

#include "diff/study.h"

struct move {
    enum move_kind {
        MOVE_RENAMED,  /* A function is gone, and its caller has a new one of about its weight. */
        MOVE_INLINED,  /* It is gone, and its caller's own weight grew by about its own. */
        MOVE_OUTLINED, /* It is new, and its caller's own weight fell by about its own. */
    } kind;
    uint32_t function; /* These are positions in the list of functions. This one may be gone. */
    uint32_t successor;
    uint32_t caller;
    weight_t weight;
};

/* The heaviest is first. */
typedef VECTOR(struct move) move_list;

/* The caller frees the items. */
move_list moves_find(const struct study *study);
