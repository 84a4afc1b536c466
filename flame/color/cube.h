/* A terminal's 256 colours hold a cube whose levels are 0, 95, 135, 175, 215 and 255. */
#pragma once

#include "flame/color/palette.h"

static inline unsigned cube_level(unsigned channel) {
    return channel < 48 ? 0 : channel < 115 ? 1 : (channel - 35) / 40;
}

/* The number of the nearest colour in it. */
static inline unsigned cube_color(color_t color) {
    return 16 + 36 * cube_level(color >> 16 & 0xFF) + 6 * cube_level(color >> 8 & 0xFF) +
           cube_level(color & 0xFF);
}
