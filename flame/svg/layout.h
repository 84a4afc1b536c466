/* Where things go in the image, in pixels. */
#pragma once

#include "flame/model/graph.h"

enum { LAYOUT_MARGIN = 10 };

struct layout_options {
    unsigned width; /* 0 for the default. */
    unsigned frame_height;
    double font_size;
    double font_width; /* A letter's width over the font's size. */
    double min_width;  /* Thinner frames are left out. */
    bool min_width_is_percent;
    bool min_width_is_given; /* If it is not, a crowded graph leaves out more. */
    bool has_subtitle;
    bool inverted;
};

struct layout {
    double width;
    double height;
    double top;    /* The room for headings. */
    double bottom; /* The room for details. */
    double row_height;
    double font_size;
    double font_width;
    weight_t least; /* The weight of the thinnest frame that is drawn. */
    uint32_t depth;
    bool inverted;
};

/* GRAPH is NULL for an image with no frames. */
void layout_init(struct layout *layout, const struct layout_options *options,
                 const struct graph *graph);

double layout_y(const struct layout *layout, uint32_t depth);
