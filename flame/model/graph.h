/* The profile as a tree of frames with widths. It knows no colours and no output format. */
#pragma once

#include "flame/model/curve.h"
#include "flame/model/placement.h"

/* 100 years in microseconds. A timeline's viewer counts in doubles, which are exact that far. */
#define LATEST_TIME ((uint64_t)100 * 365 * 24 * 60 * 60 * 1000000)

/* Which weight's change a differential shows. */
enum diff_by { DIFF_BY_SELF, DIFF_BY_TOTAL };

/* The names of the values of each enum, and NULL after the last. */

const char *graph_diff_by_name(size_t value);
const char *graph_diff_width_name(size_t value);

struct graph_options {
    const char *count_name;         /* NULL for the input's own unit. */
    const char *default_count_name; /* For input that does not say its unit. */
    weight_t total;      /* The count that the full width stands for, or 0 for the input's sum. */
    double factor;       /* Counts are multiplied by it when they are shown. */
    bool sorts_by_total; /* Siblings are otherwise in the order of their names. */
    int diff_by;
    int diff_width;
    bool reverse;
    bool flamechart;
    bool timeline; /* The profile's runs stay beside the tree, in time order. */
    bool negate;
    enum moment_kind at; /* The moment of a heap that was asked for. */
};

struct graph {
    struct graph_options options;

    struct profile profile; /* The caller loads it, between graph_init and graph_build. */
    bool has_time_axis;     /* A chart draws it, and takes only its names and totals. */

    struct tree tree;
    struct curve curve;     /* It has points only for the timeline of a heap. */
    const char *count_name; /* NULL if neither the options nor the input say what is counted. */
    enum diff_width width;
    weight_t whole;          /* What the full width stands for. */
    weight_t percent_base;   /* What percentages are of. */
    weight_t largest_change; /* Of self or total weight, as DIFF_BY says. */
    weight_t vanished;       /* The weight of the stacks that only BEFORE has. */
    struct pairing pairing;  /* Its scale and drift are 1 where the input does not tell. */
    /* In a wall-clock profile: the waiting time of the sorted stacks before each. Otherwise NULL.
     */
    weight_t *earlier_waits;
    bool keeps_waits;       /* See graph_keep_waits. */
    bool has_waits_column;  /* Until the tree is built, they are the profile's last column. */
    uint32_t *waker_depths; /* By stack of a reversed graph: how many of its frames are wakers. */
    bool fractional;        /* Some count has decimals. */
};

/* One frame of the tree. */
struct box {
    const struct frame *frame; /* The root's has no text. */
    uint32_t depth;            /* 0 for the root. */
    weight_t offset;
    weight_t width;
    weight_t total;
    weight_t self; /* These three are 0 unless the graph is a differential. */
    weight_t total_growth;
    weight_t self_growth;
    bool mostly_waits; /* In a wall-clock profile, over half of its weight is off the CPU. */
    bool waker;        /* It is above a `--`, in the stack of the thread that woke this one. */
};

/* One with no text, and the one that the root is labelled as. */
extern const struct frame NO_FRAME, ROOT_FRAME;

void graph_init(struct graph *graph, const struct graph_options *options);
void graph_deinit(struct graph *graph);

/* Remembers how long each stack waited, before filters that may hide the frame that says so. */
MUST_CHECK struct error *graph_keep_waits(struct graph *graph);

/* Builds the tree from the profile. Fails if there is nothing to draw. */
MUST_CHECK struct error *graph_build(struct graph *graph);

/* What the widths measure. It says nothing if the profile could not be loaded. */
const struct measure *graph_measure(const struct graph *graph);

/* Whether the page has a switch between values. A differential's two sides are one value. */
static inline bool graph_has_several_values(const struct graph *graph) {
    return !graph->profile.is_differential &&
           graph->profile.columns.count > 1U + graph->has_waits_column;
}

static inline bool graph_has_curve(const struct graph *graph) {
    return graph->curve.points.count;
}

typedef void box_visitor(const struct box *box, void *context);

/* Visits the root and each frame that is at least LEAST wide: parents first, left to right. */
void graph_walk(const struct graph *graph, weight_t least, box_visitor *visit, void *context);

/* A growth with the sign that --negate asks for. */
double graph_change(const struct graph *graph, weight_t growth);

/* A frame's change beyond the noise, as a share of the largest one, from -1 to 1. */
double graph_relative_change(const struct graph *graph, const struct box *box);

/* Appends a weight as titles show it: times --factor, and with commas. */
void graph_add_count(struct buffer *out, const struct graph *graph, weight_t weight);
