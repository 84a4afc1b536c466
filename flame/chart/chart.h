/* A timed profile as lanes, in which each thread is on one stack at a time. Times are in ns. */
#pragma once

#include "flame/model/graph.h"

/* A stretch of time on one stack. Those of a lane are in order, and do not overlap. */
struct segment {
    uint64_t start;
    uint64_t end;
    weight_t weight;
    uint32_t stack;
    bool is_wait; /* Its ends were measured. Those of other segments come from samples. */
};

struct lane {
    VECTOR(struct segment) segments;
    uint32_t root;    /* The name that all of its stacks start with. */
    uint32_t ordinal; /* Among the NAMESAKES lanes with that root, from 1. */
    uint32_t namesakes;
    bool is_mixed; /* It holds samples of several threads that cannot be told apart. */
};

typedef VECTOR(struct lane) lane_list;

struct chart {
    const struct graph *graph; /* The same stacks, merged. */
    lane_list lanes;
    uint64_t start;
    uint64_t end;
    uint64_t slice;    /* The step of sliced input, or 0. */
    uint64_t interval; /* What a sample is taken to last, or 0 if its weight says so. */
    bool weighs_time;
    bool has_mixed_lanes;
};

/*
 * Takes the runs out of GRAPH's profile, which keeps time, and builds GRAPH as a merged graph.
 * The threads of different inputs may have the same numbers, so it must know if there was only one.
 */
MUST_CHECK struct error *chart_build(struct chart *chart, struct graph *graph, bool is_one_input,
                                     unsigned workers);
void chart_deinit(struct chart *chart);

static inline const struct stack *chart_stack(const struct chart *chart,
                                              const struct segment *segment) {
    return &chart->graph->profile.stacks.items[segment->stack];
}
