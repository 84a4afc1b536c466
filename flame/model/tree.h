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
    weight_t self[COLUMNS]; /* Of its last frame. The others have none. */
};

struct tree {
    struct stack_order stacks;
    VECTOR(struct branch) branches; /* Each before its children, siblings from left to right. */
    weight_t (
        *offsets)[COLUMNS]; /* The weight of the stacks before each stack, and then the total. */
};

/* The profile must outlive the tree and stay unchanged. */
void tree_init(struct tree *tree, struct profile *profile, unsigned workers);
void tree_deinit(struct tree *tree);

static inline weight_t tree_weight(const struct tree *tree, const struct branch *branch,
                                   enum column column) {
    return tree->offsets[branch->end_stack][column] - tree->offsets[branch->first_stack][column];
}

/* Name ids, to be indexed from the branch's FROM to its TO. */
static inline const uint32_t *tree_frames(const struct tree *tree, const struct branch *branch) {
    return stack_order_stack(&tree->stacks, branch->first_stack)->frames;
}
