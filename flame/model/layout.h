/* Where things go in the image, in pixels. */
#pragma once

#include "flame/model/graph.h"

enum { LAYOUT_MARGIN = 10 };

struct layout {
    double width;
    double height;
    double top;    /* The room for headings. */
    double bottom; /* The room for details. */
    double row;
    weight_t least; /* The weight of the thinnest frame that is drawn. */
    uint32_t depth;
    bool inverted;
};

/* GRAPH is NULL for an image with no frames. */
void layout_init(struct layout *layout, const struct flame_settings *settings,
                 const struct graph *graph);

double layout_y(const struct layout *layout, uint32_t depth);
