#include "lib/profile/tree.h"

#include <stdlib.h>

typedef VECTOR(struct branch) open_branches;

/* The merge does not count it as shared when a stack goes on from the leaf of the one before. */
static uint32_t shared_depth(const struct tree *tree, uint32_t position) {
    const struct stack_delta *stack = &tree->stacks->items[position];
    if (!position || tree->stacks == &tree->run_stacks)
        return stack->shared;
    const struct stack_delta *last = stack - 1;
    return stack->shared + (last->depth == stack->shared + 1 &&
                            last->own[stack->shared - last->shared] == stack->own[0]);
}

/* Ends the open branches that the stack before POSITION does not pass through. */
static void close_branches(struct tree *tree, open_branches *open, uint32_t position) {
    uint32_t shared = shared_depth(tree, position);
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
    VECTOR_RESERVE(tree->branches, 2 * tree->stacks->count);
    for (uint32_t position = (uint32_t)tree->stacks->count; position--;) {
        uint32_t depth = tree->stacks->items[position].depth;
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
static weight_t *find_selves(const struct tree *tree, size_t column) {
    const struct branch *branches = tree->branches.items;
    weight_t *selves = xcalloc(tree->branches.count, sizeof *selves);
    id_list parents = {0};
    for (uint32_t i = 0; i < tree->branches.count; i++) {
        while (parents.count && branches[VECTOR_LAST(parents)].to > branches[i].from)
            parents.count--;
        selves[i] = tree_weight(tree, column, &branches[i]);
        if (parents.count)
            selves[VECTOR_LAST(parents)] -= selves[i];
        *VECTOR_PUSH(parents) = i;
    }
    free(parents.items);
    return selves;
}

void tree_init(struct tree *tree, struct profile *profile, bool of_runs) {
    *tree = (struct tree){.stacks = of_runs ? &tree->run_stacks : &profile->stacks};
    if (of_runs)
        profile_list_runs(profile, &tree->run_stacks);
    find_branches(tree);
    const struct run *runs = profile->runs.items;
    for (size_t column = 0; column < profile->columns.count; column++) {
        weight_t *offsets = xcalloc(tree->stacks->count + 1, sizeof *offsets);
        for (size_t at = 0; at < tree->stacks->count; at++)
            offsets[at + 1] = offsets[at] + (!of_runs ? profile_weight(profile, column, at)
                                             : runs[at].column == column ? runs[at].value.weight
                                                                         : 0);
        *VECTOR_PUSH(tree->columns) = (struct tree_column){.offsets = offsets};
        if (of_runs)
            VECTOR_LAST(tree->columns).selves = find_selves(tree, column);
    }
}

void tree_deinit(struct tree *tree) {
    for (size_t column = 0; column < tree->columns.count; column++) {
        free(tree->columns.items[column].offsets);
        free(tree->columns.items[column].selves);
    }
    free(tree->columns.items);
    free(tree->branches.items);
    stack_list_deinit(&tree->run_stacks);
}
