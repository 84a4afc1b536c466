/*
 * The call tree. Most frames have one child and no weight of their own, so the tree is kept as
 * branches: stretches of frames that are equally wide. It has at most two for each stack.
 */
#pragma once

#include "lib/profile/stack_order.h"

struct branch {
    uint32_t first_stack; /* The sorted stacks that pass through it, END_STACK not included. */
    uint32_t end_stack;
    uint32_t from; /* The positions of its frames in those stacks, TO not included. */
    uint32_t to;
};

struct column_weights {
    weight_t of[COLUMNS];
};

struct tree {
    struct stack_order stacks;
    uint32_t *depths;               /* Of the sorted stacks. */
    VECTOR(struct branch) branches; /* Each before its children, siblings from left to right. */
    /* The weight of the stacks before each stack, and then the total. NULL in an empty column. */
    weight_t *offsets[COLUMNS];
    /* By branch, and only in a flame chart. Elsewhere a branch's own stack is its first. */
    struct column_weights *chart_selves;
};

/* The profile must outlive the tree and stay unchanged. */
void tree_init(struct tree *tree, struct profile *profile, unsigned workers);
void tree_deinit(struct tree *tree);

/* The weight of the stacks before a position, which may be their count. */
static inline struct column_weights tree_offsets(const struct tree *tree, size_t position) {
    return (struct column_weights){
        .of = {[AFTER] = tree->offsets[AFTER] ? tree->offsets[AFTER][position] : 0,
               [BEFORE] = tree->offsets[BEFORE] ? tree->offsets[BEFORE][position] : 0}};
}

static inline weight_t tree_weight(const struct tree *tree, const struct branch *branch,
                                   enum column column) {
    const weight_t *offsets = tree->offsets[column];
    return offsets ? offsets[branch->end_stack] - offsets[branch->first_stack] : 0;
}

/* The own weight of the branch's last frame. Its other frames have none. */
static inline struct column_weights tree_self(const struct tree *tree,
                                              const struct branch *branch) {
    if (tree->chart_selves)
        return tree->chart_selves[branch - tree->branches.items];
    struct branch own = {.first_stack = branch->first_stack,
                         .end_stack = branch->first_stack +
                                      (tree->depths[branch->first_stack] == branch->to)};
    return (struct column_weights){
        .of = {
            [AFTER] = tree_weight(tree, &own, AFTER), [BEFORE] = tree_weight(tree, &own, BEFORE)}};
}

/* Name ids, to be indexed from the branch's FROM to its TO. */
static inline const uint32_t *tree_frames(const struct tree *tree, const struct branch *branch) {
    return stack_order_stack(&tree->stacks, branch->first_stack)->frames;
}

/* For a loop over the branches that reads their frames, which lie all over memory. */
static inline void tree_prefetch_frames(const struct tree *tree, size_t position) {
    enum { NEAR = 12, FAR = 24 };
    if (position + FAR >= tree->branches.count)
        return;
    const struct branch *branch = &tree->branches.items[position];
    prefetch(stack_order_stack(&tree->stacks, branch[FAR].first_stack));
    prefetch(tree_frames(tree, branch + NEAR) + branch[NEAR].from);
}
