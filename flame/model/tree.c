#include "flame/model/tree.h"

#include <stdlib.h>

/* Sorted stacks lie all over memory, so each is fetched this many turns before it is read. */
enum { STACKS_AHEAD = 16 };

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
        uint32_t depth = tree->depths[position];
        if (depth > VECTOR_LAST(open).to)
            *VECTOR_PUSH(open) = (struct branch){.end_stack = position + 1, .to = depth};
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

/* In a chart a frame's own time may come between its calls. It is what they leave of its weight. */
static void find_chart_selves(struct tree *tree) {
    const struct branch *branches = tree->branches.items;
    struct column_weights *selves = xcalloc(tree->branches.count, sizeof *selves);
    id_list parents = {0};
    for (uint32_t i = 0; i < tree->branches.count; i++) {
        while (parents.count && branches[VECTOR_LAST(parents)].to > branches[i].from)
            parents.count--;
        for (enum column column = 0; column < COLUMNS; column++) {
            selves[i].of[column] = tree_weight(tree, &branches[i], column);
            if (parents.count)
                selves[VECTOR_LAST(parents)].of[column] -= selves[i].of[column];
        }
        *VECTOR_PUSH(parents) = i;
    }
    free(parents.items);
    tree->chart_selves = selves;
}

static void gather_stacks(struct tree *tree, const struct profile *profile) {
    const struct stack_order *order = &tree->stacks;
    tree->depths = xcalloc(order->count, sizeof *tree->depths);
    for (int column = 0; column < COLUMNS; column++)
        if (profile->totals[column])
            tree->offsets[column] = xcalloc(order->count + 1, sizeof(weight_t));
    for (size_t at = 0; at < order->count; at++) {
        if (at + STACKS_AHEAD < order->count) {
            prefetch(stack_order_stack(order, at + STACKS_AHEAD));
            prefetch(stack_order_weights(order, at + STACKS_AHEAD) + BEFORE);
        }
        tree->depths[at] = stack_order_stack(order, at)->depth;
        for (int column = 0; column < COLUMNS; column++)
            if (tree->offsets[column])
                tree->offsets[column][at + 1] =
                    tree->offsets[column][at] + stack_order_weights(order, at)[column];
    }
}

void tree_init(struct tree *tree, struct profile *profile, unsigned workers) {
    *tree = (struct tree){0};
    stack_order_init(&tree->stacks, profile, SORT_BY_NAME, workers);
    gather_stacks(tree, profile);
    find_branches(tree);
    if (profile->keep_order)
        find_chart_selves(tree);
}

void tree_deinit(struct tree *tree) {
    stack_order_deinit(&tree->stacks);
    free(tree->depths);
    free(tree->branches.items);
    free(tree->offsets[AFTER]);
    free(tree->offsets[BEFORE]);
    free(tree->chart_selves);
}
