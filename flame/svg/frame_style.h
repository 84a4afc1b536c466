/* What decides how a frame looks, both as it is written and in the viewer. */
#pragma once

#include "flame/color/coloring.h"
#include "flame/color/palette_map.h"
#include "flame/svg/nameattr.h"

/* It borrows all that it points to. */
struct frame_style {
    const struct color_options *colors;
    const struct nameattr *nameattr;
    struct palette_map *palette_map; /* NULL without --cp. */
};
