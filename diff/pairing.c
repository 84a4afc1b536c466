#include "diff/pairing.h"

#include <math.h>

#include "diff/noise.h"
#include "diff/study.h"

/* With one run a side, the machine's speed is taken to differ by up to this factor. */
static const double UNKNOWN_DRIFT = 1.15;

static double clamp_factor(double factor, double most) {
    return fmin(fmax(factor, 1 / most), most);
}

struct pairing pairing_of(const struct comparison *comparison, bool normalises) {
    double before = weight_to_double(comparison_total(comparison, BEFORE)),
           after = weight_to_double(comparison_total(comparison, AFTER));
    struct pairing pairing = {
        .runs = {(double)comparison->run_counts[BEFORE], (double)comparison->run_counts[AFTER]}};
    if (before == 0 || after == 0)
        return pairing;
    /* The variance of one run's weight, divided by that weight. Without a unit it is a guess. */
    double dispersion = comparison->common.unit ? noise_of_totals(comparison).sample_weight : 0;
    double drift = dispersion > 0 ? clamp_factor(after / before, UNKNOWN_DRIFT) : 1;
    if (comparison_has_several_runs(comparison)) {
        struct study study;
        study_init(&study, comparison);
        dispersion = fmax(dispersion, study.rest.dispersion);
        /* A speed that the spread between runs does not explain is the program's own. */
        drift = clamp_factor(study.rest.after_speed,
                             exp(uncertainty_margin(study.totals.uncertainty, 0.01)));
        study_deinit(&study);
    }
    double scale = normalises ? after / before : 1;
    pairing.scale = scale == 1 ? 0 : scale;
    pairing.noise = dispersion * (scale / pairing.runs[0] + 1 / pairing.runs[1]);
    pairing.drift = normalises || drift == 1 ? 0 : drift;
    return pairing;
}
