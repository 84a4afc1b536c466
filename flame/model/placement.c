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

/* Each place's parent plus one, or 0 at the top. */
static size_t *find_parents(const place_list *places) {
    size_t *parents = xcalloc(places->count, sizeof *parents);
    for (size_t i = 1; i < places->count; i++) {
        size_t parent = i;
        while (parent && places->items[parent - 1].branch->to > places->items[i].branch->from)
            parent = parents[parent - 1];
        parents[i] = parent;
    }
    return parents;
}

/* The widest child goes leftmost. A parent is never narrower than a child, so it is placed first.
 */
static void move_by_weight(place_list *places) {
    size_t count = places->count, *parents = find_parents(places);
    struct placed_branch **order = xcalloc(count, sizeof(struct placed_branch *));
    weight_t *next_offsets = xcalloc(count + 1, sizeof *next_offsets);
    for (size_t i = 0; i < count; i++)
        order[i] = &places->items[i];
    qsort(order, count, sizeof(struct placed_branch *), compare_widths);
    for (size_t i = 0; i < count; i++) {
        size_t at = (size_t)(order[i] - places->items);
        order[i]->offset = next_offsets[at + 1] = next_offsets[parents[at]];
        next_offsets[parents[at]] += order[i]->width;
    }
    qsort(places->items, count, sizeof *places->items, compare_positions);
    free(next_offsets);
    free(order);
    free(parents);
}

place_list placement_create(const struct tree *tree, enum diff_width width, bool by_weight,
                            weight_t least) {
    place_list places = {0};
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        weight_t offset = placement_width(width, tree_offsets(tree, branch->first_stack).of);
        weight_t size = placement_width(width, tree_offsets(tree, branch->end_stack).of) - offset;
        if (size >= least)
            *VECTOR_PUSH(places) =
                (struct placed_branch){.offset = offset, .width = size, .branch = branch};
    }
    if (by_weight && places.count)
        move_by_weight(&places);
    return places;
}
