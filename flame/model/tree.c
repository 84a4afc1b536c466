#include "flame/model/tree.h"

#include <stdlib.h>

typedef VECTOR(struct branch) open_branches;

/* Ends the open branches that the row before ROW is not part of. */
static void close_branches(struct tree *tree, open_branches *open, uint32_t row) {
    uint32_t shared = tree->rows.items[row].shared;
    while (VECTOR_LAST(*open).to > shared) {
        struct branch branch = open->items[--open->count];
        branch.first_row = row;
        branch.from = MAX(shared, VECTOR_LAST(*open).to);
        *VECTOR_PUSH(tree->branches) = branch;
        if (VECTOR_LAST(*open).to < shared)
            *VECTOR_PUSH(*open) = (struct branch){.end_row = branch.end_row, .to = shared};
    }
}

/* A branch is complete only after its children. Going backwards makes that the reverse order. */
static void find_branches(struct tree *tree) {
    open_branches open = {0};
    *VECTOR_PUSH(open) = (struct branch){0};
    VECTOR_RESERVE(tree->branches, 2 * tree->rows.count);
    for (uint32_t row = (uint32_t)tree->rows.count; row--;) {
        uint32_t depth = stack_order_stack(&tree->rows, row)->depth;
        if (depth > VECTOR_LAST(open).to)
            *VECTOR_PUSH(open) = (struct branch){.end_row = row + 1, .to = depth};
        for (int column = 0; column < COLUMNS; column++)
            VECTOR_LAST(open).self[column] += stack_order_weights(&tree->rows, row)[column];
        close_branches(tree, &open, row);
    }
    free(open.items);

    struct branch *branches = tree->branches.items;
    for (size_t low = 0, high = tree->branches.count; low + 1 < high; low++) {
        struct branch swapped = branches[--high];
        branches[high] = branches[low];
        branches[low] = swapped;
    }
}

void tree_init(struct tree *tree, struct profile *profile, unsigned workers) {
    *tree = (struct tree){0};
    stack_order_init(&tree->rows, profile, SORT_BY_NAME, workers);
    tree->offsets = xcalloc(tree->rows.count + 1, sizeof *tree->offsets);
    for (size_t row = 0; row < tree->rows.count; row++)
        for (int column = 0; column < COLUMNS; column++)
            tree->offsets[row + 1][column] =
                tree->offsets[row][column] + stack_order_weights(&tree->rows, row)[column];
    find_branches(tree);
}

void tree_deinit(struct tree *tree) {
    stack_order_deinit(&tree->rows);
    free(tree->branches.items);
    free(tree->offsets);
}
