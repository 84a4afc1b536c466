#include "diff/study.h"

#include <stdlib.h>

#include "diff/noise.h"

void study_init(struct study *study, const struct comparison *comparison) {
    const struct profile *profile = &comparison->profile;
    *study = (struct study){.comparison = comparison};
    functions_init(&study->functions, profile, (struct function_choice){0});
    /* Only a report in true units has looked for the period that a guess needs. */
    if (comparison->divisors[AFTER])
        study->sample_weight = noise_of_totals(comparison).sample_weight;
    if (!profile->runs.options.keep_order)
        return;
    for (size_t i = 0; i < comparison->run_paths.count; i++)
        *VECTOR_PUSH(study->totals.runs) =
            (struct run_total){.side = i < comparison->run_counts[BEFORE] ? BEFORE : AFTER};
    for (const struct run *run = profile->runs.items;
         run < profile->runs.items + profile->runs.count; run++)
        study->totals.runs.items[run->thread].total += weight_to_double(run->value.weight);
    run_totals_judge(&study->totals, study->sample_weight);
    against_rest_init(&study->rest, profile, &study->functions, &study->totals,
                      study->sample_weight);
}

void study_deinit(struct study *study) {
    functions_deinit(&study->functions);
    free(study->totals.runs.items);
    against_rest_deinit(&study->rest);
}
