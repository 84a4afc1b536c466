#include "diff/runs/statistics.h"

#include <math.h>

/* With more degrees of freedom, Student's distribution is the normal one to three digits. */
static const double MOST_FREEDOM = 1000;

void moments_add(struct moments *moments, double value) {
    double distance = value - moments->mean;
    moments->mean += distance / ++moments->count;
    moments->squares += distance * (value - moments->mean);
}

struct uncertainty uncertainty_add(struct uncertainty a, struct uncertainty b) {
    double variance = a.variance + b.variance;
    if (variance <= 0)
        return (struct uncertainty){0, MOST_FREEDOM};
    double parts =
        pow(a.variance / variance, 2) / a.freedom + pow(b.variance / variance, 2) / b.freedom;
    return (struct uncertainty){variance, 1 / parts};
}

/*
 * The chance that Student's t is further from 0 than sqrt(FREEDOM) / tan(ANGLE). In that angle its
 * density is a power of the sine, which Simpson's rule integrates well.
 */
static double tail(double angle, double freedom) {
    enum { STEPS = 256 };
    double sum = 0;
    for (int i = 0; i <= STEPS; i++)
        sum += (i % STEPS ? 2 + i % 2 * 2 : 1) * pow(sin(angle * i / STEPS), freedom - 1);
    return sum * angle / (3 * STEPS) * M_2_SQRTPI *
           exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2));
}

static double student_quantile(double chance, double freedom) {
    double low = 0, high = M_PI_2;
    for (int i = 0; i < 28; i++)
        *(tail((low + high) / 2, freedom) < chance ? &low : &high) = (low + high) / 2;
    return sqrt(freedom) / tan((low + high) / 2);
}

double uncertainty_margin(struct uncertainty uncertainty, double chance) {
    /* Thousands of functions ask for one chance, and a quarter of a degree hardly matters. */
    enum { STEPS_A_DEGREE = 4, FINE_STEPS = 200 };
    static _Thread_local struct { double chance, quantile; } known[FINE_STEPS + 1];
    double freedom = fmax(1, fmin(uncertainty.freedom, MOST_FREEDOM));
    int step = (int)fmin(freedom * STEPS_A_DEGREE + 1e-6, FINE_STEPS);
    if (known[step].chance != chance) {
        known[step].chance = chance;
        known[step].quantile = student_quantile(chance, (double)step / STEPS_A_DEGREE);
    }
    return known[step].quantile * sqrt(uncertainty.variance);
}
