/* The SVG document around the frames. */
#pragma once

#include "flame/svg/viewer_data.h"

struct svg_options {
    const char *notes;    /* May be NULL. */
    const char *encoding; /* NULL for UTF-8. */
    const char *font_type;
    struct background background;
    bool background_is_given;
    struct layout_options layout;
    struct viewer_options viewer; /* The picture shows the same headings as the viewer. */
};

/* What a chart adds to a page. The two functions are called in turn, on one thread. */
struct svg_chart {
    void *context;
    /* Writes the picture in place of the graph's, and sets its layout. May be NULL. */
    void (*draw)(void *context, struct buffer *out, struct layout *layout);
    void (*add_lanes)(void *context, struct buffer *out, const struct viewer_data *data);
};

/* CHART may be NULL. */
void svg_add_graph(struct buffer *out, const struct svg_options *options, const struct graph *graph,
                   const struct frame_style *style, const struct svg_chart *chart);

/* An image that says why there is no graph. */
void svg_add_failure(struct buffer *out, const struct svg_options *options, const char *message);
