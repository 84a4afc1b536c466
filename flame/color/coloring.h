/* Chooses each frame's colour: from a palette by its name, or in a differential by its change. */
#pragma once

#include "flame/color/libraries.h"
#include "flame/model/graph.h"

struct color_options {
    int palette;
    uint64_t seed; /* 0 gives a name the same colour on every run. */
    bool colorblind;
    bool is_v8;                 /* The palette is js, and the profile is one of V8's own. */
    struct libraries libraries; /* Only for a palette by library. */
    struct libraries packages;  /* None in a differential. */
    bool by_package;            /* The palette is then the one that the page can switch to. */
};

/* Neither looks at palette.map. */
color_t coloring_of_frame(const struct color_options *options, const struct frame *frame,
                          bool is_second);
color_t coloring_of_box(const struct color_options *options, const struct graph *graph,
                        const struct box *box);

/* Whether a box's colour says more than its name does, so that palette.map must not replace it. */
bool coloring_has_meaning(const struct color_options *options, const struct graph *graph,
                          const struct box *box);

/* POSITION is LIBRARY_HUES for the packages that share one colour. */
color_t coloring_of_package(size_t position);

/* That of a band of a heap's curve. */
color_t coloring_of_band(size_t band);
