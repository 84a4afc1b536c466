/* Where each branch of the tree lies from left to right. */
#pragma once

#include "flame/model/tree.h"

/* Which side of a differential gives the frames their widths. */
enum diff_width { DIFF_WIDTH_AFTER, DIFF_WIDTH_BEFORE, DIFF_WIDTH_BOTH };

struct placed_branch {
    weight_t offset;
    weight_t width;
    const struct branch *branch;
};

/* The width of a pair of weights. WIDTH is DIFF_WIDTH_AFTER for a plain graph. */
static inline weight_t placement_width(enum diff_width width, const weight_t weights[COLUMNS]) {
    return (width == DIFF_WIDTH_BEFORE ? 0 : weights[AFTER]) +
           (width == DIFF_WIDTH_AFTER ? 0 : weights[BEFORE]);
}

typedef VECTOR(struct placed_branch) place_list;

/* The branches that are at least LEAST wide: each before its children, siblings from left to right.
 */
place_list placement_create(const struct tree *tree, enum diff_width width, bool by_weight,
                            weight_t least);
