/* flame's command line, sorted into the options of each layer. */
#pragma once

#include "collapse/load/option_table.h"
#include "flame/svg/svg.h"
#include "lib/io/chunks.h"

struct flame_options {
    struct load_options load;
    struct graph_options graph;
    struct color_options colors; /* The palette is -1 until one is given or chosen. */
    struct svg_options svg;

    const char *nameattr_path; /* May be NULL. */
    string_list source_folders;
    bool consistent_palette;
    bool terminal;
    bool browse;
    bool title_is_given;
    bool diff;

    /* flame_options_resolve turns these into members of the structs above. */
    int sort;
    const char *background_text;
    const char *min_width_text;
    const char *total_text;
    bool hash;
    bool random;
};

extern const struct command flame_command;

void flame_options_init(struct flame_options *options);

/* Checks the values and works out what follows from them. */
MUST_CHECK struct error *flame_options_resolve(struct flame_options *options);

/* Chooses a palette and a background that suit the profile, unless they were given. */
void flame_options_choose_colors(struct flame_options *options, const struct graph *graph);
