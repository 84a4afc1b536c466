#include "flame/layout.h"

#include <math.h>

enum { DEFAULT_WIDTH = 1200 };

static weight_t least_weight(const struct layout *layout, const struct graph *graph) {
    const struct flame_settings *settings = graph->settings;
    long double span = settings->min_width_is_percent ? 100 : layout->width - 2 * LAYOUT_MARGIN;
    /* A frame of exactly the limit is drawn, although the limit's binary form may be just above. */
    long double share = MIN(settings->min_width / span, 2) * (1 - 1e-12L);
    return MAX((weight_t)ceill(share * (long double)graph->whole), 1);
}

void layout_init(struct layout *layout, const struct flame_settings *settings,
                 const struct graph *graph) {
    *layout = (struct layout){
        .width = settings->width ? settings->width : DEFAULT_WIDTH,
        .top = settings->font_size * (settings->subtitle ? 5 : 3),
        .bottom = settings->font_size * 2 + LAYOUT_MARGIN,
        .row = settings->frame_height,
        .inverted = settings->inverted,
    };
    if (graph) {
        layout->least = least_weight(layout, graph);
        layout->depth = graph_depth(graph, layout->least);
    }
    layout->height = ceil(layout->top + (layout->depth + 1) * layout->row + layout->bottom);
}

double layout_y(const struct layout *layout, uint32_t depth) {
    return layout->inverted ? layout->top + depth * layout->row
                            : layout->top + (layout->depth - depth) * layout->row + 1;
}
