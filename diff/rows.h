/* The rows of a report: each function's change, their order, and their cells. */
#pragma once

#include "diff/comparison.h"
#include "diff/culprits.h"
#include "lib/cli/sort_key.h"
#include "lib/report/table.h"

/* A change of fewer percentage points than this is only a rounding error. */
#define NO_CHANGE 1e-9

struct change {
    const struct function *function;
    double self[SIDES]; /* In percent. */
    double total[SIDES];
    struct function_change against_rest; /* With several runs. */
    bool regressed;                      /* Under --fail-over. */
    const struct culprit *culprit;       /* Or NULL. */
    double sizes[4];                     /* What it is sorted by, the largest first. */
};

struct rows {
    const struct comparison *comparison;
    const struct functions *functions;
    const struct against_rest *rest; /* NULL with one run a side. */
    enum sort_key order; /* With one, the columns are in true units. Without, they are shares. */
    bool for_people;
    bool on_terminal; /* Where no script reads them, shares too come with true units. */
    VECTOR(struct change) changes;
};

/* Fills CHANGES, which the caller frees, with the functions that changed. */
void rows_find(struct rows *rows);
void rows_sort(struct rows *rows, const struct culprits *culprits);

/* Sets the table's columns, and adds the first COUNT rows. */
void rows_add(const struct rows *rows, size_t count, struct table *table);
