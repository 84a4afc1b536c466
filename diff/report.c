#include "diff/report.h"

#include <math.h>
#include <stdlib.h>

#include "diff/noise.h"
#include "lib/profile/functions.h"

enum { USUAL_ROWS = 30 };

/* A change of fewer percentage points than this is only a rounding error. */
static const double NO_CHANGE = 1e-9;

static const struct table_column columns[] = {
    {"self_before_percent", "Self before", CELL_PERCENT},
    {"self_after_percent", "after", CELL_PERCENT},
    {"self_change", "change", CELL_CHANGE},
    {"total_before_percent", "Total before", CELL_PERCENT},
    {"total_after_percent", "after", CELL_PERCENT},
    {"total_change", "change", CELL_CHANGE},
    {"status", "Status", CELL_WORD},
    {"space", "", CELL_SPACE},
    {"name", "Function", CELL_NAME},
};

struct change {
    const struct function *function;
    double self[COLUMNS]; /* In percent. */
    double total[COLUMNS];
    bool regressed;
};

typedef VECTOR(struct change) change_list;

static double growth(const double percents[COLUMNS]) {
    return percents[AFTER] - percents[BEFORE];
}

static int compare_sizes(double a, double b) {
    return (fabs(a) < fabs(b) - NO_CHANGE) - (fabs(a) > fabs(b) + NO_CHANGE);
}

static int compare_changes(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    const int orders[] = {b->regressed - a->regressed,
                          compare_sizes(growth(a->self), growth(b->self)),
                          compare_sizes(growth(a->total), growth(b->total))};
    for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
        if (orders[i])
            return orders[i];
    return function_compare(a->function, b->function);
}

/* Sets *TESTS to the number of functions that have weight of their own. */
static change_list find_changes(const struct functions *functions, const weight_t totals[COLUMNS],
                                size_t *tests) {
    change_list changes = {0};
    VECTOR_RESERVE(changes, 0);
    for (size_t i = 0; i < functions->list.count; i++) {
        struct change change = {.function = &functions->list.items[i]};
        for (int column = 0; column < COLUMNS; column++) {
            change.self[column] = weight_percent(change.function->self[column], totals[column]);
            change.total[column] = weight_percent(change.function->total[column], totals[column]);
        }
        *tests += change.self[AFTER] + change.self[BEFORE] > 0;
        if (fabs(growth(change.self)) + fabs(growth(change.total)) > NO_CHANGE)
            *VECTOR_PUSH(changes) = change;
    }
    return changes;
}

/* Marks the changes that exceed both THRESHOLD and noise, and returns whether there are any. */
static bool mark_regressions(struct table *table, change_list *changes, size_t tests,
                             const double samples[COLUMNS], bool samples_are_guessed,
                             double threshold) {
    bool samples_known = samples[AFTER] > 0 && samples[BEFORE] > 0;
    size_t over = 0, regressed = 0;
    for (struct change *change = changes->items; change < changes->items + changes->count;
         change++) {
        if (growth(change->self) <= threshold + NO_CHANGE)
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
    table_add_flag_fact(table, "failed", regressed > 0);
    return regressed > 0;
}

static void add_row(struct table *table, const struct change *change) {
    const struct function *function = change->function;
    const double *shares[] = {change->self, change->total};
    for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
        table_add_percent(table, shares[i][BEFORE]);
        table_add_percent(table, shares[i][AFTER]);
        table_add_percent(table, growth(shares[i]));
    }
    table_add_text(table,
                   span_of(!function->total[BEFORE] ? (change->regressed ? "regressed, new" : "new")
                           : !function->total[AFTER] ? "vanished"
                           : change->regressed       ? "regressed"
                                                     : ""));
    table_add_text(table, span_of(function_space_name(function->space)));
    table_add_text(table, function->name);
}

static void add_totals(struct table *table, const struct profile *profile,
                       const struct header headers[COLUMNS]) {
    struct buffer text = {0};
    for (int column = BEFORE; column >= AFTER; column--) {
        buffer_add_string(&text, column == BEFORE ? "Before: " : ". After: ");
        header_format_amount(&headers[column], profile->totals[column], &text);
        table_add_weight_fact(table, column == BEFORE ? "before" : "after",
                              profile->totals[column]);
    }
    table_summarise(table, "%s.", buffer_string(&text));
    buffer_deinit(&text);
}

static bool tells_samples(const struct header *header) {
    return header->samples || header_counts_samples(header);
}

bool report_write(const struct profile *profile, const struct header headers[COLUMNS],
                  const struct report_options *options, struct buffer *out,
                  struct messages *messages) {
    struct table table = {.columns = columns, .column_count = ARRAY_SIZE(columns)};
    struct functions functions;
    size_t tests = 0;
    functions_init(&functions, profile, ROLE_ANY, NULL);
    change_list changes = find_changes(&functions, profile->totals, &tests);
    add_totals(&table, profile, headers);
    bool failed =
        options->has_threshold &&
        mark_regressions(&table, &changes, tests,
                         (double[]){noise_samples(profile, AFTER, &headers[AFTER]),
                                    noise_samples(profile, BEFORE, &headers[BEFORE])},
                         !tells_samples(&headers[AFTER]) || !tells_samples(&headers[BEFORE]),
                         options->threshold);
    qsort(changes.items, changes.count, sizeof *changes.items, compare_changes);
    bool for_people = options->format == TABLE_TEXT || options->format == TABLE_MARKDOWN;
    size_t rows = MIN(changes.count, options->limit ? options->limit
                                     : for_people   ? USUAL_ROWS
                                                    : changes.count);
    for (size_t i = 0; i < rows; i++)
        add_row(&table, &changes.items[i]);
    if (!rows)
        table_summarise(&table, "No function's share changed.");
    else if (rows < changes.count)
        table_summarise(&table, "The %zu largest of %zu changes; --limit shows more.", rows,
                        changes.count);
    table_write(&table, (enum table_format)options->format, out, messages);
    free(changes.items);
    functions_deinit(&functions);
    table_deinit(&table);
    return failed;
}
