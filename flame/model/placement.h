/* Where each branch of the tree lies from left to right. */
#pragma once

#include "lib/profile/differential.h"
#include "lib/profile/tree.h"

/* Which side of a differential gives the frames their widths. */
enum diff_width { DIFF_WIDTH_AFTER, DIFF_WIDTH_BEFORE, DIFF_WIDTH_BOTH };

struct placed_branch {
    weight_t offset;
    weight_t width;
    const struct branch *branch;
};

/* The width of the tree's stacks before a position. WIDTH is DIFF_WIDTH_AFTER for a plain graph. */
static inline weight_t placement_offset(const struct tree *tree, enum diff_width width,
                                        size_t position) {
    return (width == DIFF_WIDTH_BEFORE ? 0 : tree_offset(tree, AFTER, position)) +
           (width == DIFF_WIDTH_AFTER ? 0 : tree_offset(tree, BEFORE, position));
}

typedef VECTOR(struct placed_branch) placed_branches;

/* The branches that are at least LEAST wide: each before its children, siblings from left to right.
 */
placed_branches placement_create(const struct tree *tree, enum diff_width width, bool by_weight,
                                 weight_t least);
