/* Sums over what a pane is zoomed to: for each function, and for the nodes that a search lights. */
#pragma once

#include "flame/browse/pane.h"

struct row {
    uint32_t function;
    struct sides self;
    struct sides total;
    double rank; /* In a differential, the size of its change. */
};

struct rows {
    struct row *items;
    size_t count;
    size_t capacity;
    struct sides whole; /* What shares are of. */
};

/* The functions in the zoom, or a function's direct neighbours, in the order of the table. */
void rows_of_pane(struct rows *rows, const struct pane *pane, const struct profile *value,
                  bool by_total);

/* The change of a share, in percentage points. */
double rows_change(const struct rows *rows, struct sides sides);

/* The weight of the zoom's stacks that pass through a node of the pane that IS_LIT marks. */
struct sides sums_lit(const struct pane *pane, const bool *is_lit);
