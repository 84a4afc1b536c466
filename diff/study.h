/* What a report works out about a comparison. */
#pragma once

#include "diff/comparison.h"
#include "diff/runs/against_rest.h"

struct study {
    const struct comparison *comparison;
    struct functions functions;
    double sample_weight; /* That of an average sample, or 0 if the weights are not of samples. */
    /* These are empty unless the profile has kept its inputs apart. */
    struct run_totals totals;
    struct against_rest rest;
};

void study_init(struct study *study, const struct comparison *comparison);
void study_deinit(struct study *study);
