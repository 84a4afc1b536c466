/* All that there is to draw, apart from how it is drawn. */
#pragma once

#include "flame/color/palette_map.h"
#include "flame/model/tree.h"
#include "flame/settings.h"
#include "flame/svg/nameattr.h"
#include "lib/folded/header.h"

struct graph {
    const struct flame_settings *settings;
    struct profile profile;
    struct header header;
    bool differential;
    struct nameattr nameattr;
    struct palette_map palette_map;

    struct tree tree;
    const char *count_name;
    enum diff_width width;
    weight_t whole;          /* What the full width stands for. */
    weight_t whole_after;    /* What percentages are of. */
    weight_t largest_change; /* Of the kind that colours follow. */
    weight_t vanished;       /* The weight of the stacks that only BEFORE has. */
    bool fractional;         /* Some count has decimals. */
};

/* One frame of the tree. */
struct box {
    struct span name; /* With its tag. Empty for the root. */
    uint32_t depth;   /* 0 for the root. */
    weight_t offset;
    weight_t width;
    weight_t total[COLUMNS];
    weight_t self[COLUMNS];
    bool waker;
};

/* Reads the inputs and builds the tree. Needs graph_deinit even if it fails. */
MUST_CHECK struct error *graph_init(struct graph *graph, const struct flame_settings *settings,
                                    const string_list *paths, struct messages *messages);
void graph_deinit(struct graph *graph);

typedef void box_visitor(const struct box *box, void *context);

/* Visits the root and each frame that is at least LEAST wide: parents first, left to right. */
void graph_walk(const struct graph *graph, weight_t least, box_visitor *visit, void *context);

/* The depth of the deepest frame that such a walk visits. */
uint32_t graph_depth(const struct graph *graph, weight_t least);

/* The change from one weight to the other, with the sign that --negate asks for. */
double graph_change(const struct graph *graph, const weight_t weights[COLUMNS]);

/* These know nothing of palette.map. */
color_t graph_color(const struct graph *graph, const struct box *box);
color_t graph_name_color(const struct graph *graph, struct span name, bool waker);

/* Appends a weight as titles show it: times --factor, and with commas. */
void graph_add_count(struct buffer *out, const struct graph *graph, weight_t weight);
