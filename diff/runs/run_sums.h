/* The weights of the heavier functions in each run. */
#pragma once

#include "lib/profile/functions.h"

/* Each array of a row is by run. */
struct run_row {
    uint32_t function; /* Its position in the list of functions. */
    double *self;
    double *total;
    double *reference; /* The part of the total whose leaf is in the reference. */
    bool is_reference; /* Its self weight is. */
};

struct run_sums {
    size_t run_count;
    /* The first row is the whole profile. Its self weight is that of all functions with no row. */
    VECTOR(struct run_row) rows;
    uint32_t *row_of; /* By function. It is 0 for those with no row. */
    struct arena arrays;
};

/* Fills in the self weights. LEAST_PERCENT is the share of a side that a function's total needs. */
void run_sums_init(struct run_sums *sums, const struct profile *profile,
                   const struct functions *functions, size_t run_count, double least_percent);
void run_sums_deinit(struct run_sums *sums);

/* Fills in the other weights, once the reference is chosen. */
void run_sums_add_totals(struct run_sums *sums, const struct profile *profile,
                         const struct functions *functions);
