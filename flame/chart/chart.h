/* A timed profile as lanes, in which each thread is on one stack at a time. Times are in ns. */
#pragma once

#include "flame/chart/lane.h"
#include "flame/model/graph.h"

struct chart {
    const struct graph *graph;  /* The same stacks, merged. */
    const struct stack *stacks; /* Those of its profile, after chart_expand. */
    struct arena frames;
    lane_list lanes;
    uint64_t start;
    uint64_t end;
    uint64_t slice;    /* The step of sliced input, or 0. */
    uint64_t interval; /* What a sample is taken to last, or 0 if its weight says so. */
    bool weighs_time;
    bool has_mixed_lanes;
};

/*
 * Makes the lanes of a built GRAPH, whose profile keeps time.
 * Only within one input do different numbers of threads show that it knows its threads.
 */
void chart_init(struct chart *chart, const struct graph *graph, bool is_one_input);
void chart_deinit(struct chart *chart);

/* Writes out the stacks with all their frames, which drawing needs. */
void chart_expand(struct chart *chart);

static inline const struct stack *chart_stack(const struct chart *chart,
                                              const struct segment *segment) {
    return &chart->stacks[segment->stack];
}
