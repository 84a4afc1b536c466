#include "diff/report.h"

#include <stdlib.h>

#include "diff/calls.h"
#include "diff/explain.h"
#include "diff/noise.h"
#include "diff/total.h"
#include "diff/verdict.h"

enum { USUAL_ROWS = 30 };

static bool tells_samples(const struct measure *measure) {
    return measure->samples || measure_counts_samples(measure);
}

static size_t count_with_self_weight(const struct functions *functions) {
    size_t count = 0;
    for (size_t i = 0; i < functions->list.count; i++)
        count += functions->list.items[i].self[BEFORE] || functions->list.items[i].self[AFTER];
    return count;
}

/* Marks the changes that exceed both THRESHOLD and noise, and returns whether there are any. */
static bool mark_regressions(struct table *table, struct rows *rows, double threshold) {
    const struct profile *profile = &rows->comparison->profile;
    const struct measure *after = profile_measure(profile, AFTER),
                         *before = profile_measure(profile, BEFORE);
    const double samples[] = {[AFTER] = noise_samples(profile, AFTER, after),
                              [BEFORE] = noise_samples(profile, BEFORE, before)};
    bool samples_known = samples[AFTER] > 0 && samples[BEFORE] > 0;
    bool samples_are_guessed = !tells_samples(after) || !tells_samples(before);
    size_t tests = count_with_self_weight(rows->functions), over = 0, regressed = 0;
    for (size_t i = 0; i < rows->changes.count; i++) {
        struct change *change = &rows->changes.items[i];
        if (growth_of(change->self) <= threshold + NO_CHANGE)
            continue;
        over++;
        change->regressed =
            rows->rest ? rest_change_grew(change->against_rest.self)
                       : !samples_known || noise_is_exceeded((double[]){change->self[AFTER] / 100,
                                                                        change->self[BEFORE] / 100},
                                                             samples, tests);
        regressed += change->regressed;
    }
    if (regressed)
        table_summarise(table,
                        "FAILED: the self share of %zu function%s grew by more than %g points.",
                        regressed, plural(regressed), threshold);
    else if (over && rows->rest)
        table_summarise(table,
                        "Passed: %zu function%s grew by more than %g points, but the spread "
                        "between runs explains it.",
                        over, plural(over), threshold);
    else if (over)
        table_summarise(table,
                        "Passed: %zu function%s grew by more than %g points, but sampling noise "
                        "explains it %s %.0f and %.0f samples.",
                        over, plural(over), threshold,
                        samples_are_guessed ? "if the counts stand for" : "with", samples[BEFORE],
                        samples[AFTER]);
    else
        table_summarise(table, "Passed: no function's self share grew by more than %g points.",
                        threshold);
    if (!samples_known && !rows->rest)
        table_warn(table, "the counts look like raw periods, so the threshold alone decided, with "
                          "no allowance for noise; "
                          "fold with --header or --samples.");
    return regressed > 0;
}

static void add_totals(struct table *table, const struct comparison *comparison, bool in_units) {

    struct buffer text = {0};
    for (enum side side = SIDES; side--;) {
        buffer_add_string(&text, side == BEFORE ? "Before: " : ". After: ");
        measure_format_amount(profile_measure(&comparison->profile, side),
                              comparison_total(comparison, side), &text);
        if (comparison->run_counts[side] > 1)
            buffer_printf(&text, ", the mean of %zu runs", comparison->run_counts[side]);
        table_add_weight_fact(table, side == BEFORE ? "before" : "after",
                              comparison_total(comparison, side));
    }
    if (in_units) {
        buffer_add_string(&text, ". Change: ");
        total_format_change(&text, comparison);
    }
    if (in_units && comparison->common.unit)
        table_add_text_fact(table, "unit", comparison->common.unit);
    table_summarise(table, "%s.", buffer_string(&text));
    buffer_deinit(&text);
}

/* Adds the sentences above the rows, and returns whether a check failed. */
static bool summarise(struct table *table, const struct study *study, struct rows *rows,
                      struct culprits *culprits, const struct report_options *options) {
    const struct comparison *comparison = study->comparison;
    bool grew = rows->rest
                    ? verdict_add(table, study, options->total, options->is_focused)
                    : options->total.is_set &&
                          total_check(table, comparison, options->total.value, options->is_focused);
    bool in_units = rows->order != SORT_UNSET || options->explains;
    add_totals(table, comparison, in_units);

    bool regressed =
        options->self_share.is_set && mark_regressions(table, rows, options->self_share.value);
    if (options->total.is_set || options->self_share.is_set)
        table_add_flag_fact(table, "failed", (grew && options->total.is_set) || regressed);
    /* A check that passes blames nothing. */
    bool blames = options->total.is_set || rows->rest ? grew : comparison_growth(comparison) > 0;
    if (blames && !options->explains && (options->total.is_set || rows->order == SORT_CULPRIT)) {
        culprits_init(culprits, study, false);
        total_name_culprits(table, study, culprits);
    }
    /* A report of shares on two files says nothing of the total, which the spread would bear on. */
    if (in_units || comparison->run_paths.items[0] != comparison->paths[BEFORE] || rows->rest)
        verdict_add_runs(table, study);
    return (grew && options->total.is_set) || regressed;
}

static void add_rows(struct table *table, struct rows *rows, const struct culprits *culprits,
                     unsigned limit) {
    rows_sort(rows, culprits);
    size_t all = rows->changes.count;
    size_t shown = MIN(all, limit ? limit : rows->for_people ? USUAL_ROWS : all);
    rows_add(rows, shown, table);
    if (!shown)
        table_summarise(table, rows->order == SORT_UNSET ? "No function's share changed."
                                                         : "No function changed.");
    else if (shown < all)
        table_summarise(table, "The %zu largest of %zu changes; --limit shows more.", shown, all);
}

bool report_write(const struct comparison *comparison, const struct report_options *options,
                  struct buffer *out, struct messages *messages) {
    struct table table = {0};
    struct culprits culprits = {0};
    struct study study;
    study_init(&study, comparison);
    struct rows rows = {
        .comparison = comparison,
        .functions = &study.functions,
        .rest = comparison_has_several_runs(comparison) ? &study.rest : NULL,
        .order = options->order,
        .for_people = options->format == TABLE_TEXT || options->format == TABLE_MARKDOWN,
        .on_terminal =
            options->on_terminal && options->format == TABLE_TEXT && comparison->common.unit,
    };
    rows_find(&rows);
    bool failed = summarise(&table, &study, &rows, &culprits, options);
    if ((options->total.is_set || rows.rest) && options->format == TABLE_TSV)
        messages_note(messages, "%s", table.summary.items[0].data);
    if (options->explains) {
        finding_list findings = explain_changes(&study, options->input_words), shown = findings;
        shown.count = options->limit ? MIN(options->limit, shown.count) : shown.count;
        findings_write(&shown, &table, (enum table_format)options->format, out, messages);
        findings_deinit(&findings);
    } else {
        add_rows(&table, &rows, &culprits, options->limit);
        table_write(&table, (enum table_format)options->format, out, messages);
    }
    free(rows.changes.items);
    culprits_deinit(&culprits);
    study_deinit(&study);
    table_deinit(&table);
    return failed;
}
