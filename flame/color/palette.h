/* The colours of frames and backgrounds. */
#pragma once

#include "lib/frames/frame.h"

/* 0xRRGGBB */
typedef uint32_t color_t;

struct background {
    color_t top;
    color_t bottom;
};

/* A palette is named by its position. Returns NULL after the last. */
const char *palette_name(size_t position);

/* NAME must be a palette's. */
int palette_find(const char *name);

/* The same for a name in every graph, as long as SEED is 0. */
color_t palette_color(int palette, const struct frame *frame, uint64_t seed);

/* The js palette for V8's own profiles, in which a function is JavaScript without naming a file. */
color_t palette_v8_color(const struct frame *frame, uint64_t seed);

/* What gives a frame its palette's second colour, which depends on where it is and not on its name.
 */
enum second_color {
    SECOND_NEVER,
    SECOND_FOR_WAKERS, /* It is above a `--`. */
    SECOND_FOR_WAITS,  /* Most of its weight is waiting. */
};

enum second_color palette_second_use(int palette);
color_t palette_second_color(int palette, const struct frame *frame, uint64_t seed);

enum { LIBRARY_HUES = 7 };

/* Whether the palette colours by library, so that palette_library_color must be used. */
bool palette_is_by_library(int palette);

/* POSITION is LIBRARY_HUES for the libraries that share one colour. */
color_t palette_library_color(size_t position, const struct frame *frame, uint64_t seed);

/* The grey of the `-` and `--` frames, which is the same in every palette. */
bool palette_separator_color(const struct frame *frame, color_t *color);

/* From blue at -1 through white to red, or to orange, at 1. */
color_t palette_change_color(double change, bool colorblind);

struct legend_entry {
    struct span label; /* It may be the name of a library. */
    color_t color;
};

enum { MOST_LEGEND_ENTRIES = LIBRARY_HUES + 1 };

/* Says what each hue means, and returns the number of entries. */
size_t palette_legend(int palette, struct legend_entry entries[MOST_LEGEND_ENTRIES]);

struct legend_entry palette_library_entry(size_t position, struct span label);

struct background palette_background(int palette);

/* Takes the name of a gradient, or #rrggbb. */
bool palette_parse_background(const char *text, struct background *background);

/* NULL after the last. */
const char *palette_background_name(size_t position);
