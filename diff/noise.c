#include "diff/noise.h"

#include <math.h>

/* The accepted chance that two recordings of an unchanged program fail, in any function. */
static const double FALSE_ALARMS = 0.04;

/* Larger totals are taken for raw periods. If they are true samples, their noise is negligible. */
static const double MOST_SAMPLES = 1e7;

double noise_samples(const struct profile *profile, enum column column,
                     const struct header *header) {
    if (header->samples)
        return header_samples(header, profile->totals[column]);
    double samples = (double)profile->totals[column] / (double)profile_divisor(profile, column);
    return samples <= MOST_SAMPLES ? samples : 0;
}

/* A one-sided test of two proportions, with Bonferroni's correction. */
bool noise_is_exceeded(const double shares[COLUMNS], const double samples[COLUMNS], size_t tests) {
    double pooled = (shares[AFTER] * samples[AFTER] + shares[BEFORE] * samples[BEFORE]) /
                    (samples[AFTER] + samples[BEFORE]);
    double deviation = sqrt(pooled * (1 - pooled) * (1 / samples[AFTER] + 1 / samples[BEFORE]));
    /* Half a sample is the continuity correction, without which rare functions fail by chance. */
    double growth = shares[AFTER] - shares[BEFORE] - 0.5 / fmin(samples[AFTER], samples[BEFORE]);
    return growth > 0 && erfc(growth / deviation / M_SQRT2) / 2 * (double)tests < FALSE_ALARMS;
}
