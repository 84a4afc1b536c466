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

void svg_add_graph(struct buffer *out, const struct svg_options *options, const struct graph *graph,
                   const struct frame_style *style, unsigned workers);

/* An image that says why there is no graph. */
void svg_add_failure(struct buffer *out, const struct svg_options *options, const char *message);

/* The parts that a flame chart's document has too. */
void svg_open_document(struct buffer *out, const struct svg_options *options,
                       const struct layout *layout);
void svg_close_document(struct buffer *out, const struct svg_options *options);
void svg_add_headings(struct buffer *out, const struct svg_options *options,
                      const struct color_options *colors, const struct graph *graph,
                      const struct layout *layout);
