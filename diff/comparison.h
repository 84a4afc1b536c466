/* Two profiles as the two columns of one. */
#pragma once

#include "lib/profile/differential.h"

struct comparison {
    struct profile profile; /* Its measures have the samples and totals from before any filter. */
    const char *paths[SIDES];
    struct measure common; /* The event and unit, where both sides have them. */
    /* Before any filter: each side's total, and the greatest common divisor of its counts. */
    weight_t read_totals[SIDES];
    weight_t divisors[SIDES];
};

static inline weight_t comparison_total(const struct comparison *comparison, enum side side) {
    return profile_total(&comparison->profile, side);
}

/* How much the total grew, which is negative if it fell. */
static inline weight_t comparison_growth(const struct comparison *comparison) {
    return comparison_total(comparison, AFTER) - comparison_total(comparison, BEFORE);
}
