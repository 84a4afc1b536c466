/* A tree of calls, for formats whose samples name a node and not a whole stack. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

enum { MOST_CALLS = 10000000, MOST_TREE_SAMPLES = 50000000 };

struct call {
    uint32_t parent; /* A position in the tree, or NO_ID. */
    uint32_t frame;  /* NO_ID for a call that is left out of stacks, such as a nameless root. */
    uint32_t depth;  /* The frames in its stack. call_tree_measure sets it. */
    bool is_sampled;
};

/* All zeros is an empty tree. */
struct call_tree {
    VECTOR(struct call) calls;
    id_list frames; /* The stack that was last asked for, */
    id_list path;   /* and the call of each of its frames. */
};

void call_tree_deinit(struct call_tree *tree);

/* Fails if the tree has more than MOST_CALLS, or SAMPLES is more than MOST_TREE_SAMPLES. */
MUST_CHECK struct error *call_tree_check_size(const struct call_tree *tree, size_t samples);

/*
 * Call it when the tree is complete. Fails on a circle, on a stack of over MOST_DEPTH frames, and
 * if the stacks of the sampled calls are too large to spell out.
 */
MUST_CHECK struct error *call_tree_measure(struct call_tree *tree, uint32_t most_depth);

/* The frames of a call's stack, outermost first. They last until the next is asked for. */
const id_list *call_tree_stack(struct call_tree *tree, uint32_t call);
