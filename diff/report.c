#include "diff/report.h"

#include <stdlib.h>

#include "diff/calls.h"
#include "diff/noise.h"
#include "diff/total.h"

enum { USUAL_ROWS = 30 };

static bool tells_samples(const struct header *header) {
    return header->samples || header_counts_samples(header);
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
    const struct header *headers = rows->comparison->headers;
    const double samples[] = {[AFTER] = noise_samples(profile, AFTER, &headers[AFTER]),
                              [BEFORE] = noise_samples(profile, BEFORE, &headers[BEFORE])};
    bool samples_known = samples[AFTER] > 0 && samples[BEFORE] > 0;
    bool samples_are_guessed = !tells_samples(&headers[AFTER]) || !tells_samples(&headers[BEFORE]);
    size_t tests = count_with_self_weight(rows->functions), over = 0, regressed = 0;
    for (size_t i = 0; i < rows->changes.count; i++) {
        struct change *change = &rows->changes.items[i];
        if (growth_of(change->self) <= threshold + NO_CHANGE)
            continue;
        over++;
        change->regressed =
            !samples_known ||
            noise_is_exceeded((double[]){change->self[AFTER] / 100, change->self[BEFORE] / 100},
                              samples, tests);
        regressed += change->regressed;
    }
    if (regressed)
        table_summarise(table,
                        "FAILED: the self share of %zu function%s grew by more than %g points.",
                        regressed, plural(regressed), threshold);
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
    if (!samples_known)
        table_warn(table, "the counts look like raw periods, so the threshold alone decided, with "
                          "no allowance for noise; "
                          "fold with --header or --samples.");
    return regressed > 0;
}

static void add_totals(struct table *table, const struct comparison *comparison, bool in_units) {
    const weight_t *totals = comparison->profile.totals;
    struct buffer text = {0};
    for (int column = BEFORE; column >= AFTER; column--) {
        buffer_add_string(&text, column == BEFORE ? "Before: " : ". After: ");
        header_format_amount(&comparison->headers[column], totals[column], &text);
        table_add_weight_fact(table, column == BEFORE ? "before" : "after", totals[column]);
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
static bool summarise(struct table *table, struct rows *rows, struct culprits *culprits,
                      const struct report_options *options) {
    const struct comparison *comparison = rows->comparison;
    const weight_t *totals = comparison->profile.totals;
    bool grew = options->total.is_set &&
                total_check(table, comparison, options->total.value, options->is_focused);
    add_totals(table, comparison, rows->order != ORDER_SHARES);
    bool regressed =
        options->self_share.is_set && mark_regressions(table, rows, options->self_share.value);
    if (options->total.is_set || options->self_share.is_set)
        table_add_flag_fact(table, "failed", grew || regressed);
    /* A check that passes blames nothing. */
    if (options->total.is_set ? grew
                              : rows->order == ORDER_CULPRIT && totals[AFTER] > totals[BEFORE]) {
        culprits_init(culprits, comparison, rows->functions);
        total_name_culprits(table, comparison, rows->functions, culprits);
    }
    return grew || regressed;
}

bool report_write(const struct comparison *comparison, const struct report_options *options,
                  struct buffer *out, struct messages *messages) {
    struct table table = {0};
    struct culprits culprits = {0};
    struct functions functions;
    functions_init(&functions, &comparison->profile, ROLE_ANY, NULL);
    struct rows rows = {
        .comparison = comparison,
        .functions = &functions,
        .order = (enum row_order)options->order,
        .for_people = options->format == TABLE_TEXT || options->format == TABLE_MARKDOWN,
        .on_terminal =
            options->on_terminal && options->format == TABLE_TEXT && comparison->common.unit,
    };
    rows_find(&rows);
    bool failed = summarise(&table, &rows, &culprits, options);
    rows_sort(&rows, &culprits);
    size_t all = rows.changes.count;
    size_t shown = MIN(all, options->limit ? options->limit : rows.for_people ? USUAL_ROWS : all);
    rows_add(&rows, shown, &table);
    if (!shown)
        table_summarise(&table, rows.order == ORDER_SHARES ? "No function's share changed."
                                                           : "No function changed.");
    else if (shown < all)
        table_summarise(&table, "The %zu largest of %zu changes; --limit shows more.", shown, all);
    if (options->total.is_set && options->format == TABLE_TSV)
        messages_note(messages, "%s", table.summary.items[0].data);
    table_write(&table, (enum table_format)options->format, out, messages);
    free(rows.changes.items);
    culprits_deinit(&culprits);
    functions_deinit(&functions);
    table_deinit(&table);
    return failed;
}
