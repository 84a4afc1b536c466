/* Whether a share or the total grew by more than the luck of sampling explains. */
#pragma once

#include "diff/comparison.h"

/* How many samples a side has, or 0 if its counts look like raw periods, which do not tell. */
double noise_samples(const struct profile *profile, enum side side, const struct measure *measure);

/* SHARES are from 0 to 1. TESTS is the number of functions that are tested. */
bool noise_is_exceeded(const double shares[SIDES], const double samples[SIDES], size_t tests);

/* Both are 0 if the weights are measured and not sampled, or if nothing tells their samples. */
struct total_noise {
    double sample_weight; /* That of an average sample. */
    double allowance;     /* The growth of the total that noise explains. */
};

struct total_noise noise_of_totals(const struct comparison *comparison);
