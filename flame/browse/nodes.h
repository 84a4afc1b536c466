/*
 * A profile's stacks as a tree that can be climbed, without the functions that are hidden. Siblings
 * may read the same: a pane merges them, and only where it is looked at.
 */
#pragma once

#include "lib/profile/functions.h"

/* Each comes before its children. The first is the root, which has no frame. */
struct node {
    uint32_t frame;
    uint32_t function;
    uint32_t parent;
    uint32_t end;         /* The first node that is not below it. */
    uint32_t first_stack; /* The stacks that pass through it, END_STACK not included. */
    uint32_t end_stack;
    uint32_t position; /* In those stacks. */
};

/* Only a differential has a BEFORE. */
struct sides {
    weight_t after;
    weight_t before;
};

/* The weight of the stacks before each stack, and then the total. All zeros is empty. */
struct offsets {
    weight_t *after;
    weight_t *before; /* May be NULL. */
};

struct nodes {
    const struct profile *profile;
    VECTOR(struct node) list;
    uint32_t *leaves; /* By stack. */
    struct offsets offsets;
    struct offsets waits; /* Of the stacks that wait, if the profile has any. */

    struct functions functions; /* Without weights. */
    id_list function_frames;    /* By function: one of its frames. */
    uint32_t *known;            /* By frame and its caller's space: its function and space, or 0. */
    uint32_t unknown;           /* The frame of a stack whose own are all hidden. */

    /* A key is what frames must share to be merged. Its text outlasts the profile. */
    struct names keys;
    uint32_t frame_count; /* Listing instructions adds frames, which no node has. */
    uint32_t *frame_keys; /* These count up in the order of their texts. */
    id_list function_keys;
};

/* Borrows the profile. Call nodes_hide and nodes_weigh before the nodes are read. */
void nodes_init(struct nodes *nodes, struct profile *profile);
void nodes_deinit(struct nodes *nodes);

/* Makes the tree anew. HIDDEN has a function's name on each line. */
void nodes_hide(struct nodes *nodes, struct span hidden);

/* VALUE is the same profile, with the column to be shown as its main one. Only the stacks that
 * IS_KEPT marks get weight, or all if that is NULL. */
void nodes_weigh(struct nodes *nodes, const struct profile *value, const bool *is_kept);

/* Takes the same. */
void offsets_fill(struct offsets *offsets, const struct profile *value, const bool *is_kept);
void offsets_deinit(struct offsets *offsets);

static inline void offsets_add(struct sides *sum, const struct offsets *offsets, uint32_t first,
                               uint32_t end) {
    sum->after += offsets->after[end] - offsets->after[first];
    if (offsets->before)
        sum->before += offsets->before[end] - offsets->before[first];
}

static inline const struct function *nodes_function(const struct nodes *nodes, uint32_t function) {
    return &nodes->functions.list.items[function];
}
