/* The element `id="frames"`, whose form scripts depend on. */
#pragma once

#include "flame/svg/frame_style.h"
#include "flame/svg/layout.h"

/* Adds the names that it draws to the style's palette map, if there is one. */
void svg_add_frames(struct buffer *out, const struct graph *graph, const struct layout *layout,
                    const struct frame_style *style);
