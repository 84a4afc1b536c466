/*
 * What the page takes from the facts that frames' names do not show: findings and hot lines. The
 * graph is drawn without those facts, so that it is the same whichever were loaded.
 */
#pragma once

#include "flame/model/graph.h"
#include "flame/model/hot_lines.h"
#include "lib/explain/explain.h"

/* All zeros is empty. */
struct facts {
    listings listings;
    struct explanation explanation;
    const struct messages *messages; /* The loader's, or NULL if no findings are wanted. */

    /* The parts of the loaded profile that the graph's no longer has. Each may be empty. */
    struct frame_table frames;
    bool explains_frames; /* Otherwise they are kept only for those who borrow their texts. */
    struct stack_list stacks;
    struct value *values; /* Of the main column, if there are stacks. */
};

/*
 * Leaves the graph's profile with plain frames, before the tree is built. MESSAGES is NULL if no
 * findings are wanted.
 */
void facts_separate(struct facts *facts, struct graph *graph, const struct messages *messages);

/* Makes the findings. It may run beside other readers of the graph. */
void facts_explain(struct facts *facts, const struct graph *graph);

/*
 * The stack of the graph's profile that an explained one has become. It has as many frames, but
 * they may be reversed.
 */
uint32_t facts_stack(const struct graph *graph, uint32_t explained);

void facts_deinit(struct facts *facts);
