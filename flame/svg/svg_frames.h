/* The element `id="frames"`, whose form scripts depend on. */
#pragma once

#include "flame/model/layout.h"

/* With --cp this adds the names that it draws to the graph's palette map. */
void svg_add_frames(struct buffer *out, struct graph *graph, const struct layout *layout);
