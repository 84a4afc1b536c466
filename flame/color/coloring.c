#include "flame/color/coloring.h"

#include "lib/base/index.h"

/* A little lighter or darker by name, so that neighbours stay apart. */
static color_t shaded(color_t color, const struct frame *frame) {
    color_t step = 0x070707, steps = (color_t)(XXH3_64bits(frame->name.data, frame->name.size) % 5);
    return color - 3 * step + steps * step;
}

color_t coloring_of_frame(const struct color_options *options, const struct frame *frame,
                          bool is_second) {
    color_t color;
    if (palette_separator_color(frame, &color))
        return color;
    if (options->by_package)
        return shaded(coloring_of_package(libraries_position(&options->packages, frame)), frame);
    if (options->is_v8)
        return palette_v8_color(frame, options->seed);
    if (palette_is_by_library(options->palette))
        return palette_library_color(libraries_position(&options->libraries, frame), frame,
                                     options->seed);
    return is_second ? palette_second_color(options->palette, frame, options->seed)
                     : palette_color(options->palette, frame, options->seed);
}

static bool has_second_color(const struct color_options *options, const struct box *box) {
    enum second_color use = palette_second_use(options->palette);
    return (use == SECOND_FOR_WAKERS && box->waker) ||
           (use == SECOND_FOR_WAITS && box->mostly_waits);
}

color_t coloring_of_box(const struct color_options *options, const struct graph *graph,
                        const struct box *box) {
    color_t color;
    if (!graph->profile.is_differential || palette_separator_color(box->frame, &color))
        return coloring_of_frame(options, box->frame, has_second_color(options, box));
    return palette_change_color(graph_relative_change(graph, box), options->colorblind);
}

bool coloring_has_meaning(const struct color_options *options, const struct graph *graph,
                          const struct box *box) {
    color_t grey;
    return graph->profile.is_differential || options->by_package ||
           has_second_color(options, box) || palette_separator_color(box->frame, &grey);
}

color_t coloring_of_package(size_t position) {
    /* Black text is easy to read on each, and none is the colour of a match. */
    static const color_t colors[LIBRARY_HUES + 1] = {0x6FB1EC, 0xF5A24B, 0x69C27A, 0xEE7B6E,
                                                     0xEBDD5E, 0xB7A4EC, 0x8FE6DD, 0xC8C8C8};
    return colors[position];
}

color_t coloring_of_band(size_t band) {
    /* These stay apart for most who are colour-blind, and none is the colour of a match. */
    static const color_t colors[MOST_BANDS] = {0x3D85C6, 0x2CA581, 0xE69F00, 0xD5502E,
                                               0x8FD0F2, 0xE3D534, 0x8C6D4F, 0xA8A8A8};
    return colors[band];
}
