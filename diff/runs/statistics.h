/* Means, and how far the difference of two may be from the truth. */
#pragma once

#include <stddef.h>

/* Values so far. All zeros is none. */
struct moments {
    double count;
    double mean;
    double squares; /* The sum of the squared distances from the mean. */
};

void moments_add(struct moments *moments, double value);

/* 0 for fewer than two values. */
static inline double moments_variance(struct moments moments) {
    return moments.count > 1 ? moments.squares / (moments.count - 1) : 0;
}

/* The variance of an estimate, and the degrees of freedom that this is known with. */
struct uncertainty {
    double variance;
    double freedom;
};

/* That of the sum or difference of two independent estimates, by Welch and Satterthwaite. */
struct uncertainty uncertainty_add(struct uncertainty a, struct uncertainty b);

/* The distance from the truth, on either side, that the estimate passes with this chance. */
double uncertainty_margin(struct uncertainty uncertainty, double chance);
