/* What the totals of the runs tell: which runs were wild, and how the total changed. */
#pragma once

#include "diff/runs/statistics.h"
#include "lib/profile/differential.h"

struct run_total {
    enum side side;
    double total;
    bool is_wild; /* It is so far from the others that it is left out of all intervals. */
};

/* A ratio of AFTER to BEFORE, with its 95% interval. */
struct ratio {
    double value;
    double low;
    double high;
};

struct run_totals {
    VECTOR(struct run_total)
    runs;                        /* Those of BEFORE come first. The caller fills and frees this. */
    struct moments sides[SIDES]; /* Without the wild runs. */
    struct uncertainty uncertainty; /* Of the logarithm of the ratio. */
    struct ratio ratio;
};

/* Finds the rest from the runs. SAMPLE_WEIGHT is that of one sample, or 0. */
void run_totals_judge(struct run_totals *totals, double sample_weight);

static inline bool run_totals_have_spread(const struct run_totals *totals) {
    return totals->runs.count > SIDES;
}

/* About how many runs a side would tell whether the ratio is above LIMIT. */
unsigned run_totals_needed(const struct run_totals *totals, double limit);
