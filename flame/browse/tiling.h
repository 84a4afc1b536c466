/* Where a pane's frames lie on the screen. */
#pragma once

#include "flame/browse/pane.h"

/* One frame, or a chain of them that takes one row. */
struct tile {
    struct merged *first;
    struct merged *last;
    size_t row; /* From the root. */
    int left;
    int right;    /* Not included. */
    double start; /* The exact place, in columns. */
    double size;
};

/* Set the first three members. All zeros is empty. */
struct tiling {
    int columns;
    size_t rows; /* How many are in sight. */
    bool grows_up;

    int y;                      /* That of its highest row on the screen. */
    VECTOR(struct tile) tiles;  /* Row after row, each from left to right. */
    VECTOR(struct tile) specks; /* The columns of frames that are too thin to be drawn. */
    size_t selected;            /* SIZE_MAX if the selection is in another pane. */
    bool has_more;              /* There are rows past those in sight. */
};

/*
 * Places the frames as far as they can be seen, and moves *TOP, the first row in sight, so that
 * SELECTED is. That may be NULL.
 */
void tiling_fill(struct tiling *tiling, struct pane *pane, const struct merged *selected,
                 size_t *top);

void tiling_deinit(struct tiling *tiling);

/* The line of the screen that has a row, or -1. */
int tiling_line(const struct tiling *tiling, size_t top, size_t row);
