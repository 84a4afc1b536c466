#include "flame/svg/layout.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_WIDTH = 1200,
    /* A browser builds every written frame before the viewer starts; see the viewer row of `make
       bench`. */
    USUAL_FRAMES = 4000,
    THINNED_FRAMES = 2000,
};

static int compare_widths(const void *left, const void *right) {
    weight_t a = ((const struct placed_branch *)left)->width,
             b = ((const struct placed_branch *)right)->width;
    return (a < b) - (a > b);
}

static size_t count_frames(const placed_branches *places, weight_t least) {
    size_t frames = 0;
    for (size_t i = 0; i < places->count; i++)
        if (places->items[i].width >= least)
            frames += places->items[i].branch->to - places->items[i].branch->from;
    return frames;
}

/* The width at which THINNED_FRAMES are reached. There must be that many. */
static weight_t width_of_enough(placed_branches *places) {
    qsort(places->items, places->count, sizeof *places->items, compare_widths);
    const struct placed_branch *place = places->items;
    for (size_t frames = 0; (frames += place->branch->to - place->branch->from) < THINNED_FRAMES;)
        place++;
    return place->width;
}

/* Of over USUAL_FRAMES, raises LEAST until about THINNED_FRAMES are left, but never past a pixel.
 */
static weight_t thin_out(placed_branches *places, weight_t least, weight_t pixel) {
    if (pixel <= least || count_frames(places, least) <= USUAL_FRAMES)
        return least;
    return count_frames(places, pixel) >= THINNED_FRAMES ? pixel : width_of_enough(places);
}

static weight_t least_weight(const struct layout *layout, const struct layout_options *options,
                             const struct graph *graph) {
    long double span = options->min_width_is_percent ? 100 : layout->width - 2 * LAYOUT_MARGIN;
    /* A frame of exactly the limit is drawn, although the limit's binary form may be just above. */
    long double share = MIN(options->min_width / span, 2) * (1 - 1e-12L);
    return MAX((weight_t)ceill(share * (long double)graph->whole), 1);
}

static void choose_frames(struct layout *layout, const struct layout_options *options,
                          const struct graph *graph) {
    layout->least = least_weight(layout, options, graph);
    placed_branches places = placement_create(&graph->tree, graph->width, false, layout->least);
    weight_t pixel = graph->whole / (weight_t)(layout->width - 2 * LAYOUT_MARGIN);
    if (!options->min_width_is_given)
        layout->least = thin_out(&places, layout->least, pixel);
    for (size_t i = 0; i < places.count; i++)
        if (places.items[i].width >= layout->least)
            layout->depth = MAX(layout->depth, places.items[i].branch->to);
    free(places.items);
}

void layout_init(struct layout *layout, const struct layout_options *options,
                 const struct graph *graph) {
    *layout = (struct layout){
        .width = options->width ? options->width : DEFAULT_WIDTH,
        .top = options->font_size * (options->has_subtitle ? 5 : 3),
        .bottom = options->font_size * 2 + LAYOUT_MARGIN,
        .row_height = options->frame_height,
        .font_size = options->font_size,
        .font_width = options->font_width,
        .inverted = options->inverted,
    };
    if (graph)
        choose_frames(layout, options, graph);
    layout->height = ceil(layout->top + (layout->depth + 1) * layout->row_height + layout->bottom);
}

double layout_y(const struct layout *layout, uint32_t depth) {
    return layout->inverted ? layout->top + depth * layout->row_height
                            : layout->top + (layout->depth - depth) * layout->row_height + 1;
}
