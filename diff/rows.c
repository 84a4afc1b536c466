#include "diff/rows.h"

#include <math.h>
#include <stdlib.h>

#include "diff/amounts.h"
#include "diff/calls.h"
#include "diff/total.h"

/*
 * A report of shares has the first SHARE_COLUMNS of these. With --sort or --fail-total, TSV and
 * JSON have them all, and text and Markdown have amount_columns instead. On a terminal, a report of
 * shares has terminal_columns.
 */
enum { SHARE_COLUMNS = 9 };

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
    {"total_before", NULL, CELL_NUMBER},
    {"total_after", NULL, CELL_NUMBER},
    {"total_growth", NULL, CELL_NUMBER},
    {"self_before", NULL, CELL_NUMBER},
    {"self_after", NULL, CELL_NUMBER},
    {"self_growth", NULL, CELL_NUMBER},
    {"unit", NULL, CELL_WORD},
    {"path", NULL, CELL_NAME},
};

static const struct table_column amount_columns[] = {
    {NULL, "Total before", CELL_NUMBER}, {NULL, "after", CELL_NUMBER},
    {NULL, "change", CELL_NUMBER},       {NULL, "Self before", CELL_NUMBER},
    {NULL, "after", CELL_NUMBER},        {NULL, "change", CELL_NUMBER},
    {NULL, "Status", CELL_WORD},         {NULL, "", CELL_SPACE},
    {NULL, "Function", CELL_NAME},
};

static const struct table_column terminal_columns[] = {
    {NULL, "Self before", CELL_PERCENT},
    {NULL, "after", CELL_PERCENT},
    {NULL, "change", CELL_CHANGE},
    {NULL, "Total before", CELL_PERCENT},
    {NULL, "after", CELL_PERCENT},
    {NULL, "change", CELL_CHANGE},
    {NULL, "Amount before", CELL_NUMBER},
    {NULL, "after", CELL_NUMBER},
    {NULL, "change", CELL_NUMBER},
    {NULL, "Status", CELL_WORD},
    {NULL, "", CELL_SPACE},
    {NULL, "Function", CELL_NAME},
};

/* With several runs, these follow any of the above. */
static const struct table_column rest_columns[] = {
    {"total_against_rest", NULL, CELL_NUMBER},
    {"total_margin", NULL, CELL_NUMBER},
    {"self_against_rest", NULL, CELL_NUMBER},
    {"self_margin", NULL, CELL_NUMBER},
};

/* For people they come before the status. */
static const struct table_column interval_columns[] = {
    {NULL, "Total against the rest", CELL_NUMBER},
    {NULL, "Self against the rest", CELL_NUMBER},
};

enum { IDENTITY_COLUMNS = 3 };

static bool is_changed(const struct change *change) {
    return change->against_rest.self.is_beyond_noise || change->against_rest.total.is_beyond_noise;
}

static weight_t distance(const weight_t weights[SIDES]) {
    return weight_abs(weights[AFTER] - weights[BEFORE]);
}

void rows_find(struct rows *rows) {
    const weight_t totals[] = {[AFTER] = comparison_total(rows->comparison, AFTER),
                               [BEFORE] = comparison_total(rows->comparison, BEFORE)};
    VECTOR_RESERVE(rows->changes, 0);
    for (size_t i = 0; i < rows->functions->list.count; i++) {
        const struct function *function = &rows->functions->list.items[i];
        struct change change = {.function = function};
        if (rows->rest)
            change.against_rest = rows->rest->by_function[i];
        for (int side = 0; side < SIDES; side++) {
            change.self[side] = weight_percent(function->self[side], totals[side]);
            change.total[side] = weight_percent(function->total[side], totals[side]);
        }
        if (fabs(growth_of(change.self)) + fabs(growth_of(change.total)) > NO_CHANGE ||
            (rows->order != SORT_UNSET && (distance(function->self) || distance(function->total))))
            *VECTOR_PUSH(rows->changes) = change;
    }
}

static int compare_changes(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    for (size_t i = 0; i < ARRAY_SIZE(a->sizes); i++)
        if (fabs(a->sizes[i] - b->sizes[i]) > NO_CHANGE)
            return a->sizes[i] < b->sizes[i] ? 1 : -1;
    return function_compare(a->function, b->function);
}

static void set_sizes(struct change *change, enum sort_key order, const struct culprits *culprits) {
    double self = weight_to_double(distance(change->function->self));
    double total = weight_to_double(distance(change->function->total));
    double *sizes = change->sizes;
    /* What changed beyond the noise comes before what only seems to have. */
    bool ranks_changed = order == SORT_UNSET || order == SORT_CULPRIT;
    sizes[1] =
        ranks_changed ? 2 * change->against_rest.self.is_beyond_noise + is_changed(change) : 0;
    for (size_t i = 0; i < culprits->count; i++) {
        if (culprits->items[i].function != change->function)
            continue;
        change->culprit = &culprits->items[i];
        sizes[0] = order == SORT_CULPRIT ? (double)(1 + culprits->count - i) : 0;
    }
    if (order == SORT_UNSET) {
        sizes[0] = change->regressed;
        sizes[2] = fabs(growth_of(change->self));
        sizes[3] = fabs(growth_of(change->total));
        return;
    }
    if (order == SORT_NAME)
        return;
    sizes[0] = fmax(sizes[0], order == SORT_CULPRIT && change->regressed);
    sizes[2] = order == SORT_TOTAL ? total : self;
    sizes[3] = order == SORT_TOTAL ? self : total;
}

void rows_sort(struct rows *rows, const struct culprits *culprits) {
    for (size_t i = 0; i < rows->changes.count; i++)
        set_sizes(&rows->changes.items[i], rows->order, culprits);
    qsort(rows->changes.items, rows->changes.count, sizeof *rows->changes.items, compare_changes);
}

static void add_text(struct table *table, struct buffer *text) {
    table_add_text(table, buffer_span(text));
    text->size = 0;
}

static void add_shares(struct table *table, const double shares[SIDES]) {
    table_add_percent(table, shares[BEFORE]);
    table_add_percent(table, shares[AFTER]);
    table_add_percent(table, growth_of(shares));
}

static void add_amounts(const struct rows *rows, struct table *table, struct buffer *text,
                        const weight_t weights[SIDES]) {
    const weight_t values[] = {weights[BEFORE], weights[AFTER], weights[AFTER] - weights[BEFORE]};
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
        if (rows->for_people)
            amount_format(text, amount_unit_of(rows->comparison), weight_to_double(values[i]),
                          i == 2);
        else
            weight_format(text, values[i]);
        add_text(table, text);
    }
}

/* People get one cell. Scripts get two, which are empty for a function that was not tried. */
static void add_rest_change(const struct rows *rows, struct table *table, struct buffer *text,
                            struct rest_change change) {
    if (rows->for_people) {
        if (change.is_tried)
            amount_format_interval(text, amount_unit_of(rows->comparison), change.amount,
                                   change.margin);
        add_text(table, text);
        return;
    }
    for (int i = 0; i < 2; i++) {
        if (change.is_tried)
            buffer_printf(text, "%.3f", i ? change.margin : change.amount);
        add_text(table, text);
    }
}

static void add_rest_changes(const struct rows *rows, struct table *table, struct buffer *text,
                             const struct change *change) {
    add_rest_change(rows, table, text, change->against_rest.total);
    add_rest_change(rows, table, text, change->against_rest.self);
}

static void add_identity(struct table *table, struct buffer *text, const struct change *change) {
    const struct function *function = change->function;
    const char *const words[] = {change->culprit ? "culprit" : NULL,
                                 change->regressed ? "regressed" : NULL,
                                 is_changed(change) ? "changed" : NULL,
                                 !function->total[BEFORE]  ? "new"
                                 : !function->total[AFTER] ? "vanished"
                                                           : NULL};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        if (words[i])
            buffer_printf(text, "%s%s", text->size ? ", " : "", words[i]);
    add_text(table, text);
    table_add_text(table, span_of(function_space_name(function->space)));
    table_add_text(table, function->name);
}

static void add_row(const struct rows *rows, struct table *table, struct buffer *text,
                    const struct change *change, const struct table_column *layout) {
    const struct function *function = change->function;
    if (layout == amount_columns) {
        add_amounts(rows, table, text, function->total);
        add_amounts(rows, table, text, function->self);
    } else {
        add_shares(table, change->self);
        add_shares(table, change->total);
    }
    if (layout == terminal_columns)
        add_amounts(rows, table, text, function->total);
    if (rows->rest && rows->for_people)
        add_rest_changes(rows, table, text, change);
    add_identity(table, text, change);
}

static void add_amounts_for_scripts(const struct rows *rows, struct table *table,
                                    struct buffer *text, const struct change *change) {
    const struct function *function = change->function;
    add_amounts(rows, table, text, function->total);
    add_amounts(rows, table, text, function->self);
    const char *unit = rows->comparison->common.unit;
    table_add_text(table, span_of(unit ? unit : ""));
    if (change->culprit)
        total_format_path(text, rows->functions, change->culprit, false);
    add_text(table, text);
}

void rows_add(const struct rows *rows, size_t count, struct table *table) {
    const struct table_column *layout = columns;
    size_t column_count = rows->order == SORT_UNSET ? SHARE_COLUMNS : ARRAY_SIZE(columns);
    if (rows->order != SORT_UNSET && rows->for_people) {
        layout = amount_columns;
        column_count = ARRAY_SIZE(amount_columns);
    } else if (rows->on_terminal) {
        layout = terminal_columns;
        column_count = ARRAY_SIZE(terminal_columns);
    }
    size_t first_identity = column_count - IDENTITY_COLUMNS;
    table_add_columns(table, layout, first_identity);
    table_add_columns(table, interval_columns,
                      rows->rest && rows->for_people ? ARRAY_SIZE(interval_columns) : 0);
    table_add_columns(table, layout + first_identity, IDENTITY_COLUMNS);
    table_add_columns(table, rest_columns,
                      rows->rest && !rows->for_people ? ARRAY_SIZE(rest_columns) : 0);
    struct buffer text = {0};
    for (const struct change *change = rows->changes.items; change < rows->changes.items + count;
         change++) {
        add_row(rows, table, &text, change, layout);
        if (column_count == ARRAY_SIZE(columns))
            add_amounts_for_scripts(rows, table, &text, change);
        if (rows->rest && !rows->for_people)
            add_rest_changes(rows, table, &text, change);
    }
    buffer_deinit(&text);
}
