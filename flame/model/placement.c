#include "flame/model/placement.h"

#include <stdlib.h>

static int compare_widths(const void *left, const void *right) {
    const struct placed_branch *a = *(struct placed_branch *const *)left,
                               *b = *(struct placed_branch *const *)right;
    return a->width != b->width ? (a->width > b->width ? -1 : 1) : (a > b) - (a < b);
}

static int compare_positions(const void *left, const void *right) {
    const struct placed_branch *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->branch > b->branch) - (a->branch < b->branch);
}

/* Each branch's parent plus one, or 0 at the top. */
static size_t *find_parents(const placed_branches *placed) {
    size_t *parents = xcalloc(placed->count, sizeof *parents);
    for (size_t i = 1; i < placed->count; i++) {
        size_t parent = i;
        while (parent && placed->items[parent - 1].branch->to > placed->items[i].branch->from)
            parent = parents[parent - 1];
        parents[i] = parent;
    }
    return parents;
}

/* The widest child goes leftmost. A parent is never narrower than a child, so it is placed first.
 */
static void move_by_weight(placed_branches *placed) {
    size_t count = placed->count, *parents = find_parents(placed);
    struct placed_branch **order = xcalloc(count, sizeof(struct placed_branch *));
    weight_t *next_offsets = xcalloc(count + 1, sizeof *next_offsets);
    for (size_t i = 0; i < count; i++)
        order[i] = &placed->items[i];
    qsort(order, count, sizeof(struct placed_branch *), compare_widths);
    for (size_t i = 0; i < count; i++) {
        size_t at = (size_t)(order[i] - placed->items);
        order[i]->offset = next_offsets[at + 1] = next_offsets[parents[at]];
        next_offsets[parents[at]] += order[i]->width;
    }
    qsort(placed->items, count, sizeof *placed->items, compare_positions);
    free(next_offsets);
    free(order);
    free(parents);
}

placed_branches placement_create(const struct tree *tree, enum diff_width width, bool by_weight,
                                 weight_t least) {
    placed_branches placed = {0};
    uint32_t thin_end = 0; /* The branches that start before it are under one that is too thin. */
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        if (branch->first_stack < thin_end)
            continue;
        weight_t offset = placement_offset(tree, width, branch->first_stack);
        weight_t size = placement_offset(tree, width, branch->end_stack) - offset;
        if (size >= least)
            *VECTOR_PUSH(placed) =
                (struct placed_branch){.offset = offset, .width = size, .branch = branch};
        else
            thin_end = branch->end_stack;
    }
    if (by_weight && placed.count)
        move_by_weight(&placed);
    return placed;
}
