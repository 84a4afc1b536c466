#include "diff/runs/run_totals.h"

#include <math.h>

/* The chance that a side of well-behaved runs loses one as wild. */
static const double WILD_CHANCE = 0.005;

/* No run is wild that is nearer than this to the others, as a logarithm. */
static const double LEAST_WILD = 0.1;

/* With one run a side, machines are taken to differ by about this part when a reference is chosen.
 */
static const double UNKNOWN_SPREAD = 0.05;

/* Of the logarithms of the side's tame runs, but for SKIPPED. */
static struct moments log_moments(const struct run_totals *totals, enum side side,
                                  const struct run_total *skipped) {
    struct moments moments = {0};
    for (const struct run_total *run = totals->runs.items;
         run < totals->runs.items + totals->runs.count; run++)
        if (run->side == side && !run->is_wild && run != skipped && run->total > 0)
            moments_add(&moments, log(run->total));
    return moments;
}

static bool is_beyond(double distance, struct moments others, double squares, double freedom) {
    struct uncertainty uncertainty = {squares / freedom * (1 + 1 / others.count), freedom};
    return distance > uncertainty_margin(uncertainty, WILD_CHANCE / 2 / (others.count + 1));
}

/* Grubbs's test, with the spread of the side's other runs, and again with that of both sides. */
static bool drop_wild_run(struct run_totals *totals, enum side side) {
    struct moments all = log_moments(totals, side, NULL),
                   opposite = log_moments(totals, !side, NULL);
    struct run_total *furthest = NULL;
    for (struct run_total *run = totals->runs.items; run < totals->runs.items + totals->runs.count;
         run++)
        if (run->side == side && !run->is_wild && run->total > 0 &&
            (!furthest || fabs(log(run->total) - all.mean) > fabs(log(furthest->total) - all.mean)))
            furthest = run;
    if (!furthest || all.count < 3)
        return false;
    struct moments others = log_moments(totals, side, furthest);
    double distance = fabs(log(furthest->total) - others.mean);
    furthest->is_wild =
        distance > LEAST_WILD &&
        (is_beyond(distance, others, others.squares, others.count - 1) ||
         (opposite.count > 1 && is_beyond(distance, others, others.squares + opposite.squares,
                                          others.count + opposite.count - 2)));
    return furthest->is_wild;
}

/* Of the logarithm of a side's mean. A single run is taken to vary as those of the other side do.
 */
static struct uncertainty side_uncertainty(const struct run_totals *totals, enum side side,
                                           double sample_weight) {
    struct moments own = totals->sides[side];
    struct moments varied = own.count > 1 ? own : totals->sides[!side];
    if (varied.count < 2 || varied.mean <= 0)
        return (struct uncertainty){pow(UNKNOWN_SPREAD, 2), 10};
    /* Totals that are equal to the sample are still only known to the sample. */
    double variance = fmax(moments_variance(varied), pow(sample_weight, 2) / 6);
    return (struct uncertainty){variance / pow(varied.mean, 2) / own.count, varied.count - 1};
}

void run_totals_judge(struct run_totals *totals, double sample_weight) {
    /* Up to a fifth of a side's runs may be wild. The sides take turns, as one may hide the
     * other's. */
    double allowed[SIDES];
    for (enum side side = SIDES; side--;)
        allowed[side] = fmax(1, floor(log_moments(totals, side, NULL).count / 5));
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        for (enum side side = SIDES; side--;) {
            bool drops = allowed[side] > 0 && drop_wild_run(totals, side);
            allowed[side] -= drops;
            has_dropped |= drops;
        }
    }
    for (size_t i = 0; i < totals->runs.count; i++)
        if (!totals->runs.items[i].is_wild)
            moments_add(&totals->sides[totals->runs.items[i].side], totals->runs.items[i].total);
    struct uncertainty before = side_uncertainty(totals, BEFORE, sample_weight),
                       after = side_uncertainty(totals, AFTER, sample_weight);
    totals->uncertainty = uncertainty_add(before, after);
    /* Both variances then come from the same runs. */
    if (fmin(totals->sides[BEFORE].count, totals->sides[AFTER].count) < 2)
        totals->uncertainty.freedom = before.freedom;
    double value = totals->sides[BEFORE].mean > 0
                       ? totals->sides[AFTER].mean / totals->sides[BEFORE].mean
                       : INFINITY;
    if (totals->sides[BEFORE].mean == 0 && totals->sides[AFTER].mean == 0) {
        totals->ratio = (struct ratio){1, 1, 1};
        return;
    }
    double factor = exp(fmin(uncertainty_margin(totals->uncertainty, 0.05), log(1000)));
    totals->ratio = (struct ratio){value, value / factor, value * factor};
}

unsigned run_totals_needed(const struct run_totals *totals, double limit) {
    /* This many standard errors pass a test at 5% four times in five. */
    static const double ERRORS = 2.8, LEAST_DISTANCE = 0.01;
    double before = totals->sides[BEFORE].count, after = totals->sides[AFTER].count;
    double variance = totals->uncertainty.variance / (1 / before + 1 / after);
    /* A change near the limit may be there by luck, so no less than the limit itself is resolved.
     */
    double distance =
        fmax(fabs(log(totals->ratio.value / limit)), fmax(log(limit), LEAST_DISTANCE));
    double needed = fmin(2 * variance * pow(ERRORS / distance, 2) + 2, 1e6);
    double step = needed < 10 ? 1 : needed < 50 ? 5 : pow(10, floor(log10(needed)));
    return (unsigned)fmax(ceil(needed / step) * step, ceil(fmax(before, after) * 1.5));
}
