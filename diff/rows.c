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
    for (size_t i = 0; i < culprits->count; i++) {
        if (culprits->items[i].function != change->function)
            continue;
        change->culprit = &culprits->items[i];
        sizes[0] = order == SORT_CULPRIT ? (double)(1 + culprits->count - i) : 0;
    }
    if (order == SORT_UNSET) {
        sizes[0] = change->regressed;
        sizes[1] = fabs(growth_of(change->self));
        sizes[2] = fabs(growth_of(change->total));
        return;
    }
    if (order == SORT_NAME)
        return;
    sizes[0] = fmax(sizes[0], order == SORT_CULPRIT && change->regressed);
    sizes[1] = order == SORT_TOTAL ? total : self;
    sizes[2] = order == SORT_TOTAL ? self : total;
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

static void add_identity(struct table *table, struct buffer *text, const struct change *change) {
    const struct function *function = change->function;
    const char *const words[] = {change->culprit ? "culprit" : NULL,
                                 change->regressed ? "regressed" : NULL,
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
    add_identity(table, text, change);
    if (table->columns.count < ARRAY_SIZE(columns))
        return;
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
    table_add_columns(table, layout, column_count);
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        add_row(rows, table, &text, &rows->changes.items[i], layout);
    buffer_deinit(&text);
}
