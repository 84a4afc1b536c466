/* Two profiles as the two columns of one, and what their headers say. */
#pragma once

#include "lib/folded/header.h"
#include "lib/profile/profile.h"

struct comparison {
    struct profile profile;
    const char *paths[COLUMNS];
    struct header headers[COLUMNS]; /* Their samples and totals are those before any filter. */
    struct header common;           /* The event and unit, where both sides have them. */
    /* Before any filter: each side's total, and the greatest common divisor of its counts. */
    weight_t read_totals[COLUMNS];
    weight_t divisors[COLUMNS];
};
