/*
 * What the page takes from the facts that frames' names do not show: findings and hot lines. The
 * graph is drawn without those facts, so that it is the same whichever were loaded.
 */
#pragma once

#include "flame/model/graph.h"
#include "flame/model/hot_lines.h"
#include "lib/explain/explain.h"
#include "lib/threads/side_job.h"

/* All zeros is empty. */
struct facts {
    listings listings;
    struct explanation explanation; /* Only after facts_await. */

    /* What is explained. It borrows from the graph's profile, and from the members below. */
    struct profile loaded;
    struct column column;
    struct messages messages; /* Only the loader's doubts. */
    struct side_job *explaining;
    bool awaits_graph; /* What a heap holds is known only once the graph has chosen its moment. */

    /* The parts of the loaded profile that the graph's no longer has. Each may be empty. */
    struct frame_table frames;
    struct stack_list stacks;
    struct value *values; /* Of the main column. */
};

/*
 * Starts to make the findings, with half of the workers of the graph's profile, and returns how
 * many that leaves. From then on only facts_separate and graph_build may change the profile.
 */
unsigned facts_start(struct facts *facts, const struct graph *graph,
                     const struct messages *messages);

/* Leaves the graph's profile with plain frames, before the tree is built. */
void facts_separate(struct facts *facts, struct graph *graph);

/* Completes the findings, if they were started. It may run beside other readers of the graph. */
void facts_await(struct facts *facts, const struct graph *graph);

/*
 * The stack of the graph's profile that an explained one has become. It has as many frames, but
 * they may be reversed.
 */
uint32_t facts_stack(const struct graph *graph, uint32_t explained);

/* Call it before the graph's end. */
void facts_deinit(struct facts *facts);
