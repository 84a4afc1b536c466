#include "diff/runs/against_rest.h"

#include <math.h>
#include <stdlib.h>

#include "diff/runs/run_sums.h"

/* As parts of the total: what is tried, the least change that is told, and the least reference. */
static const double LEAST_TRIED = 0.005, LEAST_CHANGE = 0.005, LEAST_REST = 0.05;

/* Functions whose shares changed within this many standard errors of each other changed alike. */
static const double ALIKE = 3;

/* What the other functions tell of one's variance counts for this many degrees of freedom. */
static const double BORROWED_FREEDOM = 6;

/* A larger difference in speed between the sides is the program's own, unless the runs vary as
 * much. */
static const double MOST_DRIFT = 1.35;

struct tester {
    struct run_sums sums;
    const struct run_totals *totals;
    double sample_weight;
    double *rest; /* By run: the weight that the one under test is held against. */
    /* A typical function's variance between runs, divided by its mean. */
    double dispersion;
    double dispersion_freedom;
};

/* The moments of WEIGHTS * FACTOR / rest on each side. */
static void find_moments(const struct tester *tester, const double *weights, double factor,
                         struct moments sides[SIDES]) {
    sides[BEFORE] = sides[AFTER] = (struct moments){0};
    for (size_t i = 0; i < tester->sums.run_count; i++)
        if (!tester->totals->runs.items[i].is_wild)
            moments_add(&sides[tester->totals->runs.items[i].side],
                        tester->rest[i] > 0 ? weights[i] * factor / tester->rest[i] : 0);
}

struct share_change {
    struct run_row *row;
    double change; /* The logarithm of the ratio of its shares. */
    double variance;
};

typedef VECTOR(struct share_change) share_changes;

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Lists the functions that could be of the reference, and sets the dispersion from them. */
static share_changes find_share_changes(struct tester *tester) {
    const struct run_totals *totals = tester->totals;
    double total = totals->sides[BEFORE].mean,
           freedom = totals->sides[BEFORE].count + totals->sides[AFTER].count - 2;
    share_changes changes = {0};
    double *dispersions = xcalloc(tester->sums.rows.count, sizeof *dispersions);
    for (size_t i = 0; i < tester->sums.run_count; i++)
        tester->rest[i] = totals->runs.items[i].total;
    for (struct run_row *row = tester->sums.rows.items;
         row < tester->sums.rows.items + tester->sums.rows.count; row++) {
        struct moments sides[SIDES];
        find_moments(tester, row->self, total, sides);
        double before = sides[BEFORE].mean, after = sides[AFTER].mean;
        if (fmin(before, after) <= LEAST_TRIED * total)
            continue;
        double dispersion =
            freedom > 0 ? (sides[BEFORE].squares / before + sides[AFTER].squares / after) / freedom
                        : tester->sample_weight;
        dispersions[changes.count] = dispersion;
        double variance =
            dispersion * (1 / before / sides[BEFORE].count + 1 / after / sides[AFTER].count);
        *VECTOR_PUSH(changes) = (struct share_change){row, log(after / before), variance + 1e-4};
    }
    qsort(dispersions, changes.count, sizeof *dispersions, compare_numbers);
    tester->dispersion = freedom > 0 ? dispersions[changes.count / 2] : tester->sample_weight;
    tester->dispersion_freedom =
        freedom > 0 ? fmin(BORROWED_FREEDOM, (double)MAX(changes.count, 1) - 1) : 1000;
    free(dispersions);
    return changes;
}

static double errors_squared(const struct share_change *change, double reference) {
    return pow(change->change - reference, 2) / change->variance;
}

/*
 * The reference is the largest set of functions that changed alike. Between sets of about one size,
 * it is that whose own change the spread between runs explains best.
 */
static void choose_reference(struct tester *tester) {
    share_changes changes = find_share_changes(tester);
    const struct share_change *end = changes.items + changes.count;
    double best = 0, least_cost = INFINITY;
    for (const struct share_change *tried = changes.items; tried < end; tried++) {
        double drift = pow(tried->change + log(tester->totals->ratio.value), 2) /
                       (tester->totals->uncertainty.variance + tried->variance);
        double cost = 11 * log1p(drift / 10); /* As for Student's t, which forgives a far drift. */
        for (const struct share_change *other = changes.items; other < end; other++)
            cost += fmin(errors_squared(other, tried->change), ALIKE * ALIKE);
        best = cost < least_cost ? tried->change : best;
        least_cost = fmin(cost, least_cost);
    }
    bool may_be_machine =
        fabs(best + log(tester->totals->ratio.value)) <=
        fmax(log(MOST_DRIFT), uncertainty_margin(tester->totals->uncertainty, 0.001));
    for (const struct share_change *change = changes.items; change < end; change++)
        change->row->is_reference = may_be_machine && errors_squared(change, best) < ALIKE * ALIKE;
    free(changes.items);
}

/* Sets the rest to the reference without OWN, which may be NULL. Returns its mean in BEFORE. */
static double set_rest(struct tester *tester, const double *own) {
    struct moments before = {0};
    bool is_enough = true;
    for (size_t i = 0; i < tester->sums.run_count; i++) {
        const struct run_total *run = &tester->totals->runs.items[i];
        tester->rest[i] = tester->sums.rows.items[0].reference[i] - (own ? own[i] : 0);
        is_enough &= run->is_wild || tester->rest[i] > LEAST_REST * run->total;
        if (run->side == BEFORE && !run->is_wild)
            moments_add(&before, tester->rest[i]);
    }
    return is_enough ? before.mean : 0;
}

static struct uncertainty side_uncertainty(const struct tester *tester,
                                           const struct moments sides[SIDES], enum side side,
                                           double rest) {
    double mean = sides[side].mean, freedom = sides[side].count - 1;
    /* A single run is taken to vary as those of the other side do. */
    struct moments varied = freedom > 0 ? sides[side] : sides[!side];
    double own = moments_variance(varied), borrowed = tester->dispersion_freedom / 2;
    double typical = tester->dispersion * mean * (1 + (rest > 0 ? mean / rest : 0));
    double variance = varied.count < 2 ? typical
                                       : fmax(own, (own * (varied.count - 1) + typical * borrowed) /
                                                       (varied.count - 1 + borrowed));
    /* A few samples are a matter of luck, however alike the runs are. */
    variance = fmax(variance, tester->sample_weight * fmin(mean, 4 * tester->sample_weight));
    return (struct uncertainty){variance / sides[side].count, fmax(1, varied.count - 1 + borrowed)};
}

static struct rest_change test(struct tester *tester, const double *weights, const double *own,
                               double chance) {
    double rest = set_rest(tester, own);
    for (size_t i = 0; rest == 0 && i < tester->sums.run_count; i++)
        tester->rest[i] = 1;
    struct moments sides[SIDES];
    find_moments(tester, weights, rest > 0 ? rest : 1, sides);
    struct uncertainty uncertainty = uncertainty_add(side_uncertainty(tester, sides, BEFORE, rest),
                                                     side_uncertainty(tester, sides, AFTER, rest));
    struct rest_change change = {.is_tried = true,
                                 .has_rest = rest > 0,
                                 .amount = sides[AFTER].mean - sides[BEFORE].mean,
                                 .margin = uncertainty_margin(uncertainty, chance)};
    change.is_beyond_noise = fabs(change.amount) >
                             fmax(change.margin, LEAST_CHANGE * tester->totals->sides[BEFORE].mean);
    return change;
}

static bool tries_self(const struct function *function, const struct profile *profile) {
    return weight_percent(function->self[BEFORE], profile_total(profile, BEFORE)) >=
               100 * LEAST_TRIED ||
           weight_percent(function->self[AFTER], profile_total(profile, AFTER)) >=
               100 * LEAST_TRIED;
}

static bool is_leaf(const struct function *function) {
    return function->self[BEFORE] == function->total[BEFORE] &&
           function->self[AFTER] == function->total[AFTER];
}

static void test_functions(struct against_rest *rest, struct tester *tester,
                           const struct profile *profile, const struct functions *functions) {
    const struct run_row *first = tester->sums.rows.items + 1,
                         *end = tester->sums.rows.items + tester->sums.rows.count;
    double tests = 0;
    for (const struct run_row *row = first; row < end; row++)
        tests += 1 + (tries_self(&functions->list.items[row->function], profile) &&
                      !is_leaf(&functions->list.items[row->function]));
    for (const struct run_row *row = first; row < end; row++) {
        struct function_change *change = &rest->by_function[row->function];
        change->total = test(tester, row->total, row->reference, 0.05 / tests);
        if (tries_self(&functions->list.items[row->function], profile))
            change->self =
                test(tester, row->self, row->is_reference ? row->self : NULL, 0.05 / tests);
    }
}

static double find_after_speed(const struct tester *tester) {
    struct moments sides[SIDES] = {0};
    for (size_t i = 0; i < tester->sums.run_count; i++)
        moments_add(&sides[tester->totals->runs.items[i].side],
                    tester->sums.rows.items[0].reference[i]);
    return sides[BEFORE].mean > 0 && sides[AFTER].mean > 0 ? sides[AFTER].mean / sides[BEFORE].mean
                                                           : 1;
}

void against_rest_init(struct against_rest *rest, const struct profile *profile,
                       const struct functions *functions, const struct run_totals *totals,
                       double sample_weight) {
    *rest = (struct against_rest){.by_function =
                                      xcalloc(functions->list.count, sizeof *rest->by_function)};
    struct tester tester = {.totals = totals,
                            .sample_weight = sample_weight,
                            .rest = xcalloc(totals->runs.count, sizeof *tester.rest)};
    run_sums_init(&tester.sums, profile, functions, totals->runs.count, 100 * LEAST_TRIED);
    choose_reference(&tester);
    rest->dispersion = tester.dispersion;
    run_sums_add_totals(&tester.sums, profile, functions);
    test_functions(rest, &tester, profile, functions);
    /* All that is outside the reference is one more function, which holds the total's change. */
    const struct run_row *whole = &tester.sums.rows.items[0];
    for (size_t i = 0; i < tester.sums.run_count; i++)
        whole->self[i] = whole->total[i] - whole->reference[i];
    if (set_rest(&tester, NULL) > 0)
        rest->total = test(&tester, whole->self, NULL, 0.05);
    rest->after_speed = set_rest(&tester, NULL) > 0 ? find_after_speed(&tester) : 1;
    run_sums_deinit(&tester.sums);
    free(tester.rest);
}

void against_rest_deinit(struct against_rest *rest) {
    free(rest->by_function);
}
