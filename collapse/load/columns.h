/* Which column of the result each chosen event goes to, and what that column then measures. */
#pragma once

#include "collapse/core/collection.h"
#include "lib/profile/differential.h"

struct column_plan {
    uint32_t column;           /* Where a single value goes. */
    uint32_t first_count;      /* Where EVENT_OF_FIRST_COUNT goes, or NO_ID. */
    const char *one_value_for; /* What can hold only one value, in messages, or NULL. */
};

/*
 * Moves the stacks of a finished collector to its result. Sets *HAS_DROPPED if some were of an
 * event that was not chosen after all, and so may be left with no value.
 */
MUST_CHECK struct error *columns_fill(struct collector *collector, struct column_plan plan,
                                      bool *has_dropped);

/* After the last input. */
MUST_CHECK struct error *columns_settle_units(struct profile *profile);

/* Fails unless a run is like the first of its side, and in the first unit. FIRSTS start empty. */
MUST_CHECK struct error *columns_check_run(const struct measure *run, struct measure firsts[SIDES],
                                           enum side side);
