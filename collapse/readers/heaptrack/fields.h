/* The numbers of a line of a heaptrack log. */
#pragma once

#include "lib/base/span.h"

/* Takes the next number off the line. */
static inline bool fields_next(struct span *rest, uint64_t *number) {
    return span_to_hex(span_cut(rest, ' '), number);
}

/* Whether the rest of a line is just COUNT numbers. */
static inline bool fields_are(struct span rest, uint64_t *numbers, int count) {
    for (int i = 0; i < count; i++)
        if (!fields_next(&rest, &numbers[i]))
            return false;
    return !rest.size;
}
