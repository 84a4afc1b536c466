/* The rows of a report: each function's change, their order, and their cells. */
#pragma once

#include "diff/comparison.h"
#include "diff/culprits.h"
#include "lib/report/table.h"

/* The choices of --sort, after the order that a report has without it. */
enum row_order { ORDER_SHARES = -1, ORDER_SELF, ORDER_CHILDREN, ORDER_CULPRIT };

/* NULL after the last. */
const char *row_order_name(size_t order);

/* A change of fewer percentage points than this is only a rounding error. */
#define NO_CHANGE 1e-9

struct change {
    const struct function *function;
    double self[COLUMNS]; /* In percent. */
    double total[COLUMNS];
    bool regressed;                /* Under --fail-over. */
    const struct culprit *culprit; /* Or NULL. */
    double sizes[3];               /* What it is sorted by, the largest first. */
};

struct rows {
    const struct comparison *comparison;
    const struct functions *functions;
    enum row_order order; /* All but ORDER_SHARES come with columns in true units. */
    bool for_people;
    bool on_terminal; /* Where no script reads them, shares too come with true units. */
    VECTOR(struct change) changes;
};

/* Fills CHANGES, which the caller frees, with the functions that changed. */
void rows_find(struct rows *rows);
void rows_sort(struct rows *rows, const struct culprits *culprits);

/* Sets the table's columns, and adds the first COUNT rows. */
void rows_add(const struct rows *rows, size_t count, struct table *table);
