#include "diff/noise.h"

#include <math.h>

/* The accepted chance that two recordings of an unchanged program fail, in any function. */
static const double FALSE_ALARMS = 0.04;

/* Larger totals are taken for raw periods. If they are true samples, their noise is negligible. */
static const double MOST_SAMPLES = 1e7;

double noise_samples(const struct profile *profile, enum side side, const struct measure *measure) {
    if (measure->samples)
        return measure_samples(measure, profile_total(profile, side));
    double samples = (double)profile_total(profile, side) / (double)profile_divisor(profile, side);
    return samples <= MOST_SAMPLES ? samples : 0;
}

/* A one-sided test of two proportions, with Bonferroni's correction. */
bool noise_is_exceeded(const double shares[SIDES], const double samples[SIDES], size_t tests) {
    double pooled = (shares[AFTER] * samples[AFTER] + shares[BEFORE] * samples[BEFORE]) /
                    (samples[AFTER] + samples[BEFORE]);
    double deviation = sqrt(pooled * (1 - pooled) * (1 / samples[AFTER] + 1 / samples[BEFORE]));
    /* Half a sample is the continuity correction, without which rare functions fail by chance. */
    double growth = shares[AFTER] - shares[BEFORE] - 0.5 / fmin(samples[AFTER], samples[BEFORE]);
    return growth > 0 && erfc(growth / deviation / M_SQRT2) / 2 * (double)tests < FALSE_ALARMS;
}

/* An unchanged total grows by more than this many standard deviations 1% of the time. */
static const double TOTAL_DEVIATIONS = 2.326;

/* A smaller common divisor, or one that leaves fewer samples, may be due to round numbers. */
static const double LEAST_PERIOD = 10000, LEAST_SAMPLES = 20;

static bool is_measured(const struct measure *measure) {
    return measure_is_exact(measure) || measure_kind(measure) != MEASURE_OTHER;
}

/* A guess errs towards more samples, so that it does not excuse a regression. */
static double guess_sample_weight(const struct comparison *comparison) {
    const weight_t *totals = comparison->read_totals;
    weight_t divisor = weight_gcd(comparison->divisors[BEFORE], comparison->divisors[AFTER]);
    double period = weight_to_double(divisor);
    if (period >= LEAST_PERIOD && weight_to_double(totals[BEFORE]) / period >= LEAST_SAMPLES)
        return period;
    return divisor % WEIGHT_ONE || weight_to_double(totals[BEFORE]) > MOST_SAMPLES ? 0 : 1;
}

static double sample_weight(const struct comparison *comparison, enum side side) {
    const struct measure *measure = profile_measure(&comparison->profile, side);
    if (is_measured(measure))
        return 0;
    if (measure_counts_samples(measure))
        return 1;
    if (measure->samples)
        return weight_to_double(measure->total ? measure->total : comparison->read_totals[side]) /
               weight_to_double(measure->samples);
    return measure->unit ? 0 : guess_sample_weight(comparison);
}

/* Each side's number of samples is taken for a Poisson count. */
struct total_noise noise_of_totals(const struct comparison *comparison) {
    double weights = sample_weight(comparison, BEFORE), other = sample_weight(comparison, AFTER);
    /* If one side alone tells its samples, the other is taken to have the same rate. */
    weights = weights > 0 && other > 0 ? weights + other : 2 * (weights + other);
    /* This solves growth = deviations * sqrt(weights * (before + growth / 2)) for the growth. */
    double before = weight_to_double(profile_total(&comparison->profile, BEFORE));
    double half = TOTAL_DEVIATIONS * TOTAL_DEVIATIONS * weights / 4;
    return (struct total_noise){.sample_weight = weights / 2,
                                .allowance = half + sqrt(half * half + 4 * half * before)};
}
