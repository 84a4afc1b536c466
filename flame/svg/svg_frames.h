/* The element `id="frames"`, whose form scripts depend on. */
#pragma once

#include "flame/svg/frame_style.h"
#include "flame/svg/layout.h"

/* Adds the names that it draws to the style's palette map, if there is one. */
void svg_add_frames(struct buffer *out, const struct graph *graph, const struct layout *layout,
                    const struct frame_style *style);

struct painter {
    struct buffer *out;
    const struct graph *graph;
    const struct frame_style *style;
    const struct layout *layout;
    struct buffer label;
};

/* Appends one frame. CONTEXT is a painter. */
void svg_add_box(const struct box *box, void *context);

/* The parts of a frame: the text of its title, the value of its fill, and its text element. */
void svg_add_title(struct buffer *out, const struct graph *graph, const struct box *box);
void svg_add_fill(struct buffer *out, const struct frame_style *style, const struct graph *graph,
                  const struct box *box);
void svg_add_label(struct painter *painter, const struct box *box, double x, double width);
