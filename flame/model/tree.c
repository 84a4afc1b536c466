#include "flame/model/tree.h"

#include <stdlib.h>

typedef VECTOR(struct branch) open_branches;

/* Ends the open branches that the stack before POSITION does not pass through. */
static void close_branches(struct tree *tree, open_branches *open, uint32_t position) {
    uint32_t shared = tree->stacks.items[position].shared;
    while (VECTOR_LAST(*open).to > shared) {
        struct branch branch = open->items[--open->count];
        branch.first_stack = position;
        branch.from = MAX(shared, VECTOR_LAST(*open).to);
        *VECTOR_PUSH(tree->branches) = branch;
        if (VECTOR_LAST(*open).to < shared)
            *VECTOR_PUSH(*open) = (struct branch){.end_stack = branch.end_stack, .to = shared};
    }
}

/* A branch is complete only after its children, so this goes backwards and reverses the result. */
static void find_branches(struct tree *tree) {
    open_branches open = {0};
    *VECTOR_PUSH(open) = (struct branch){0};
    VECTOR_RESERVE(tree->branches, 2 * tree->stacks.count);
    for (uint32_t position = (uint32_t)tree->stacks.count; position--;) {
        uint32_t depth = stack_order_stack(&tree->stacks, position)->depth;
        if (depth > VECTOR_LAST(open).to)
            *VECTOR_PUSH(open) = (struct branch){.end_stack = position + 1, .to = depth};
        for (int column = 0; column < COLUMNS; column++)
            VECTOR_LAST(open).self[column] += stack_order_weights(&tree->stacks, position)[column];
        close_branches(tree, &open, position);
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
    stack_order_init(&tree->stacks, profile, SORT_BY_NAME, workers);
    tree->offsets = xcalloc(tree->stacks.count + 1, sizeof *tree->offsets);
    for (size_t position = 0; position < tree->stacks.count; position++)
        for (int column = 0; column < COLUMNS; column++)
            tree->offsets[position + 1][column] =
                tree->offsets[position][column] +
                stack_order_weights(&tree->stacks, position)[column];
    find_branches(tree);
}

void tree_deinit(struct tree *tree) {
    stack_order_deinit(&tree->stacks);
    free(tree->branches.items);
    free(tree->offsets);
}
