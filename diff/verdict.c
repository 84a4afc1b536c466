#include "diff/verdict.h"

#include <math.h>

/* With no limit, any growth that is proved is "slower", and "not slower" rules out this much. */
static const double USUAL_LIMIT_PERCENT = 5;

enum verdict { SLOWER, NOT_SLOWER, TOO_NOISY };

static double percent_of(double ratio) {
    return 100 * (ratio - 1);
}

/* The least growth of the total, in percent, that the functions which changed against the rest
 * prove. */
static double proved_by_functions(const struct study *study) {
    struct rest_change change = study->rest.total;
    return rest_change_grew(change)
               ? 100 * (change.amount - change.margin) / study->totals.sides[BEFORE].mean
               : -INFINITY;
}

static enum verdict judge(const struct study *study, struct threshold percent) {
    struct ratio ratio = study->totals.ratio;
    double least = percent.is_set ? percent.value + 1e-9 : 1e-9;
    if (percent_of(ratio.low) > least ||
        (percent_of(ratio.value) > least && proved_by_functions(study) > least))
        return SLOWER;
    return percent_of(ratio.high) <= (percent.is_set ? least : USUAL_LIMIT_PERCENT) ? NOT_SLOWER
                                                                                    : TOO_NOISY;
}

static void add_change(struct buffer *text, struct table *table, struct ratio ratio) {
    if (isinf(ratio.value)) {
        buffer_add_string(text, "grew from nothing");
        table_warn(table, "the baseline has nothing of what is guarded; if that was renamed, add "
                          "--rename OLD=NEW.");
        return;
    }
    buffer_printf(text, "changed by %+.1f%% (95%% interval: %+.1f%% to %+.1f%%)",
                  percent_of(ratio.value), percent_of(ratio.low), percent_of(ratio.high));
    table_add_number_fact(table, "change_percent", percent_of(ratio.value), 2);
    table_add_number_fact(table, "change_low_percent", percent_of(ratio.low), 2);
    table_add_number_fact(table, "change_high_percent", percent_of(ratio.high), 2);
    table_add_number_fact(table, "noise_percent", percent_of(ratio.high) - percent_of(ratio.value),
                          2);
}

bool verdict_add(struct table *table, const struct study *study, struct threshold percent,
                 bool is_focused) {
    static const char *const keys[] = {"slower", "not-slower", "too-noisy"};
    static const char *const of_time[] = {"slower", "not slower", "too noisy to tell"};
    static const char *const of_bytes[] = {"larger", "not larger", "too noisy to tell"};
    static const char *const places[] = {"over", "within", "on either side of"};
    enum verdict verdict = judge(study, percent);
    double limit = percent.is_set ? percent.value : USUAL_LIMIT_PERCENT;
    struct buffer text = {0};
    buffer_printf(
        &text, "%s: %s. The total%s ",
        !percent.is_set     ? "Verdict"
        : verdict == SLOWER ? "FAILED"
                            : "Passed",
        (measure_kind(&study->comparison->common) == MEASURE_BYTES ? of_bytes : of_time)[verdict],
        is_focused ? " under --focus" : "");
    table_add_text_fact(table, "verdict", keys[verdict]);
    add_change(&text, table, study->totals.ratio);
    if (verdict == SLOWER && percent_of(study->totals.ratio.low) <= (percent.is_set ? limit : 0))
        buffer_printf(&text, ", and what grew against the rest of the program adds at least %.1f%%",
                      proved_by_functions(study));
    if (percent.is_set) {
        buffer_printf(&text, ", which %s %s the limit of %g%%",
                      verdict == TOO_NOISY ? "may be" : "is", places[verdict], limit);
        table_add_number_fact(table, "limit_percent", limit, 2);
    }
    if (verdict == TOO_NOISY) {
        unsigned needed = run_totals_needed(&study->totals, 1 + limit / 100);
        buffer_printf(&text, ". About %u runs a side would tell", needed);
        table_add_number_fact(table, "runs_needed", needed, 0);
    }
    table_summarise(table, "%s.", buffer_string(&text));
    buffer_deinit(&text);
    return verdict == SLOWER;
}

void verdict_add_runs(struct table *table, const struct study *study) {
    const struct comparison *comparison = study->comparison;
    table_add_text_fact(table, "spread",
                        comparison_has_several_runs(comparison) ? "measured" : "unknown");
    if (!comparison_has_several_runs(comparison)) {
        table_summarise(table, "With one run a side, the spread between runs is unknown.");
        return;
    }
    table_add_number_fact(table, "runs_before", (double)comparison->run_counts[BEFORE], 0);
    table_add_number_fact(table, "runs_after", (double)comparison->run_counts[AFTER], 0);
    for (size_t i = 0; i < study->totals.runs.count; i++) {
        const struct run_total *run = &study->totals.runs.items[i];
        if (run->is_wild)
            table_warn(table,
                       "%s is %.2f times the other runs of its side, so the verdict and the "
                       "intervals leave it out.",
                       comparison->run_paths.items[i],
                       run->total / study->totals.sides[run->side].mean);
    }
    for (enum side side = SIDES; side--;)
        if (comparison->run_counts[side] == 1)
            table_warn(table,
                       "%s is one run, and is taken to vary as the runs of the other side do.",
                       comparison->paths[side]);
}
