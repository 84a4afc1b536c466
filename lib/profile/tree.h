/*
 * The call tree, with every column. Most frames have one child and no weight of their own, so the
 * tree is kept as branches: stretches of frames that are equally wide, at most two for each stack.
 */
#pragma once

#include "lib/profile/profile.h"

struct branch {
    uint32_t first_stack; /* The stacks that pass through it, END_STACK not included. */
    uint32_t end_stack;
    uint32_t from; /* The positions of its frames in those stacks, TO not included. */
    uint32_t to;
};

struct tree_column {
    weight_t *offsets; /* The weight of the stacks before each stack, and then the total. */
    /* By branch, and only in a tree of runs. Elsewhere a branch's own stack is its first. */
    weight_t *selves;
};

struct tree {
    const struct stack_list *stacks; /* From left to right: the profile's, or those of its runs. */
    struct stack_list run_stacks;
    VECTOR(struct branch) branches; /* Each before its children, siblings from left to right. */
    VECTOR(struct tree_column) columns;
};

/*
 * The tree is of the profile's runs, with OF_RUNS, or else of its stacks, which are ordered by
 * frame. The profile must outlive the tree and stay unchanged.
 */
void tree_init(struct tree *tree, struct profile *profile, bool of_runs);
void tree_deinit(struct tree *tree);

/* The weight of the stacks before a position, which may be their count. */
static inline weight_t tree_offset(const struct tree *tree, size_t column, size_t position) {
    return tree->columns.items[column].offsets[position];
}

static inline weight_t tree_weight(const struct tree *tree, size_t column,
                                   const struct branch *branch) {
    return tree_offset(tree, column, branch->end_stack) -
           tree_offset(tree, column, branch->first_stack);
}

/* Whether the branch's first stack ends with it. */
static inline bool tree_ends_stack(const struct tree *tree, const struct branch *branch) {
    return tree->stacks->items[branch->first_stack].depth == branch->to;
}

/* The own weight of the branch's last frame. Its other frames have none. */
static inline weight_t tree_self(const struct tree *tree, size_t column,
                                 const struct branch *branch) {
    if (tree->columns.items[column].selves)
        return tree->columns.items[column].selves[branch - tree->branches.items];
    return tree_offset(tree, column, branch->first_stack + tree_ends_stack(tree, branch)) -
           tree_offset(tree, column, branch->first_stack);
}

/* The branch's frames. They are among those that its first stack does not share. */
static inline const uint32_t *tree_frames(const struct tree *tree, const struct branch *branch) {
    const struct stack_delta *stack = &tree->stacks->items[branch->first_stack];
    return stack->own + (branch->from - stack->shared);
}
