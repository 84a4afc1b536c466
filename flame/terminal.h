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

enum colors { COLORS_NONE, COLORS_256, COLORS_TRUE };

/* COLUMNS is 0 for the terminal's own width. */
size_t terminal_find_columns(uint64_t columns);
enum colors terminal_find_colors(void);

/* What is appended between these is black on COLOR. */
void terminal_start_color(struct buffer *out, enum colors colors, color_t color);
void terminal_end_color(struct buffer *out, enum colors colors);

/* Appends a line that says what the colours mean, if they mean something. */
void terminal_add_legend(struct buffer *out, enum colors colors,
                         const struct color_options *options, const struct graph *graph);
