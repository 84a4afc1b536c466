/* A heap's curve in the picture as written, for where no script runs. */
#pragma once

#include "flame/svg/layout.h"

/* Moves the frames down, to make room under the headings. */
void curve_picture_make_room(struct layout *layout, const struct graph *graph);

void curve_picture_add(struct buffer *out, const struct graph *graph, const struct layout *layout);
