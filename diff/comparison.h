/* Two profiles as the two columns of one. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/profile/differential.h"

struct comparison {
    struct profile profile; /* Its measures have the samples and totals from before any filter. */
    const char *paths[SIDES];
    string_list run_paths; /* Those of BEFORE come first. The columns hold each side's mean run. */
    size_t run_counts[SIDES];
    struct measure common; /* The event and unit, where both sides have them. */
    /* Before any filter: each side's total, and the greatest common divisor of its counts. */
    weight_t read_totals[SIDES];
    weight_t divisors[SIDES];
};

static inline weight_t comparison_total(const struct comparison *comparison, enum side side) {
    return profile_total(&comparison->profile, side);
}

static inline bool comparison_has_several_runs(const struct comparison *comparison) {
    return comparison->run_paths.count > SIDES;
}

/* How much the total grew, which is negative if it fell. */
static inline weight_t comparison_growth(const struct comparison *comparison) {
    return comparison_total(comparison, AFTER) - comparison_total(comparison, BEFORE);
}
