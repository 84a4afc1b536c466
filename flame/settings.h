/* What flame's command line asks for. */
#pragma once

#include "flame/color/palette.h"
#include "lib/cli/options.h"
#include "lib/io/chunks.h"
#include "lib/profile/weight.h"

enum sort { SORT_NAME, SORT_WEIGHT };
enum diff_by { DIFF_BY_SELF, DIFF_BY_TOTAL };
enum diff_width { DIFF_WIDTH_AFTER, DIFF_WIDTH_BEFORE, DIFF_WIDTH_BOTH };

/* The names of those values, and NULL after the last. */
const char *flame_sort_name(size_t value);
const char *flame_diff_by_name(size_t value);
const char *flame_diff_width_name(size_t value);

/* Texts are NULL where no option gave them, unless they have a fixed default. */
struct flame_settings {
    const char *title;
    const char *subtitle;
    const char *notes;
    const char *count_name;
    const char *name_type;
    const char *font_type;
    const char *encoding;
    const char *nameattr;
    const char *background_text;
    const char *min_width_text;
    const char *total_text;
    unsigned width; /* 0 if it was not given. */
    unsigned frame_height;
    double font_size;
    double font_width;
    double factor;
    unsigned detail;
    int palette;
    int sort;
    int diff_by;
    int diff_width;
    bool colorblind;
    bool terminal;
    bool hash;
    bool random;
    bool consistent_palette;
    bool reverse;
    bool inverted;
    bool flamechart;
    bool negate;
    bool diff;
    bool no_diff;
    struct parallelism parallelism;

    /* Set by flame_settings_resolve. */
    struct background background;
    double min_width;
    bool min_width_is_percent;
    weight_t total;
    uint64_t color_seed;
};

extern const struct command flame_command;

void flame_settings_init(struct flame_settings *settings);

/* Checks the values and works out what follows from them. */
MUST_CHECK struct error *flame_settings_resolve(struct flame_settings *settings);

/* Then picks the palette, if none was given, for the unit of the counts, which may be NULL. */
void flame_settings_adapt(struct flame_settings *settings, const char *unit);
