#include "flame/color/coloring.h"

color_t coloring_of_frame(const struct color_options *options, const struct frame *frame,
                          bool is_second) {
    color_t color;
    if (palette_separator_color(frame, &color))
        return color;
    if (options->is_v8)
        return palette_v8_color(frame, options->seed);
    if (palette_is_by_library(options->palette))
        return palette_library_color(libraries_position(&options->libraries, frame), frame,
                                     options->seed);
    return is_second ? palette_second_color(options->palette, frame, options->seed)
                     : palette_color(options->palette, frame, options->seed);
}

color_t coloring_of_box(const struct color_options *options, const struct graph *graph,
                        const struct box *box) {
    color_t color;
    enum second_color use = palette_second_use(options->palette);
    if (!graph->profile.is_differential || palette_separator_color(box->frame, &color))
        return coloring_of_frame(options, box->frame,
                                 (use == SECOND_FOR_WAKERS && box->waker) ||
                                     (use == SECOND_FOR_WAITS && box->mostly_waits));
    return palette_change_color(graph_relative_change(graph, box), options->colorblind);
}

color_t coloring_of_band(size_t band) {
    /* These stay apart for most who are colour-blind, and none is the colour of a match. */
    static const color_t colors[MOST_BANDS] = {0x3D85C6, 0x2CA581, 0xE69F00, 0xD5502E,
                                               0x8FD0F2, 0xE3D534, 0x8C6D4F, 0xA8A8A8};
    return colors[band];
}
