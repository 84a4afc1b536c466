/* The SVG document around the frames. */
#pragma once

#include "flame/model/graph.h"

void svg_add_graph(struct buffer *out, struct graph *graph);

/* An image that says why there is no graph. */
void svg_add_failure(struct buffer *out, const struct flame_settings *settings,
                     const char *message);
