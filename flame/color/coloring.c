#include "flame/color/coloring.h"

color_t coloring_of_name(const struct color_options *options, struct span name, bool waker) {
    color_t color;
    if (palette_separator_color(name, &color))
        return color;
    return waker && palette_shows_wakers(options->palette)
               ? palette_waker_color(name, options->seed)
               : palette_color(options->palette, name, options->seed);
}

color_t coloring_of_box(const struct color_options *options, const struct graph *graph,
                        const struct box *box) {
    color_t color;
    if (!graph->differential || palette_separator_color(box->name, &color))
        return coloring_of_name(options, box->name, box->waker);
    return palette_change_color(graph_relative_change(graph, box), options->colorblind);
}
