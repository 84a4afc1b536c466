/* An icicle graph in text, for people on a server. */
#pragma once

#include "flame/color/coloring.h"

struct terminal_options {
    const char *title;
    const char *subtitle;        /* May be NULL. */
    unsigned columns;            /* 0 for the terminal's own width. */
    struct color_options colors; /* Unused if NO_COLOR is set. */
};

void terminal_add_graph(struct buffer *out, const struct terminal_options *options,
                        const struct graph *graph);
