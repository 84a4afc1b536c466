/*
 * One graph on the screen. Its frames are merged from the nodes when they are first looked at, so a
 * switch costs what is in sight, and not what the profile holds.
 */
#pragma once

#include "flame/browse/nodes.h"
#include "flame/browse/state.h"
#include "flame/model/placement.h"

/* Some stacks, and the node at which they pass through a merged frame. */
struct strand {
    uint32_t node;
    uint32_t start; /* Where they set out from, in a pane that climbs. */
    uint32_t first_stack;
    uint32_t end_stack;
};

struct merged {
    struct merged *parent;
    struct merged *children; /* From left to right, once it is open. */
    struct strand *strands;
    uint32_t child_count;
    uint32_t strand_count;
    uint32_t key; /* NO_ID for the root. */
    uint32_t depth;
    struct sides total;
    weight_t width;
    bool is_open;
    bool is_waker;
};

/* Set the members before ROOT, and zero the rest. */
struct pane {
    const struct nodes *nodes;
    enum pane_kind kind;
    enum diff_width width;
    bool sorts_by_total;

    struct merged root;
    struct merged *zoom;
    struct arena memory;
    VECTOR(struct strand) next; /* Those of the children of the frame that is being opened. */
    id_list next_keys;
    uint32_t *slots; /* By key: that child's position plus one. Zeros otherwise. */
};

/* The graph. */
void pane_start(struct pane *pane);
/* The stacks of a frame of the graph, from their leaves. */
void pane_start_reversed(struct pane *pane, const struct merged *within);
/* The callers or the callees of the function NAME. Returns false if no stack has it. */
bool pane_start_at(struct pane *pane, struct span name);
void pane_deinit(struct pane *pane);

/* Whether a child is a caller of its parent. */
static inline bool pane_climbs(const struct pane *pane) {
    return pane->kind == PANE_REVERSED || pane->kind == PANE_CALLERS;
}

/* Makes the frame's children, unless it has them. Those with no width are left out. */
void pane_open(struct pane *pane, struct merged *frame);

/* NULL if it has none. */
struct merged *pane_widest_child(struct pane *pane, struct merged *frame);

/* The weight of the frame's stacks that were running in it. */
struct sides pane_self(const struct pane *pane, const struct merged *frame);
weight_t pane_waiting(const struct pane *pane, const struct merged *frame);

/* One of the frame's nodes. That of the root of all stacks is the first, which has no frame. */
static inline const struct node *pane_node(const struct pane *pane, const struct merged *frame) {
    return &pane->nodes->list.items[frame->strand_count ? frame->strands[0].node : 0];
}

/* Follows a path as far as it leads, passing over the functions in HIDDEN. */
struct merged *pane_follow(struct pane *pane, struct span path, struct span hidden);
/* By stack: whether it ends as PATH, of a reversed pane, says. The caller frees the array. */
bool *pane_find_endings(const struct nodes *nodes, struct span path, struct span hidden);
void pane_set_path(const struct pane *pane, const struct merged *frame, struct buffer *path);

/* Whether FRAME is ANCESTOR or below it. */
bool merged_is_within(const struct merged *frame, const struct merged *ancestor);
