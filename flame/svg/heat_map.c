#include "flame/svg/heat_map.h"

#include <math.h>

#include "flame/svg/xml.h"

enum { LEVELS = 16, STRIP_HEIGHT = 36, MAP_HEIGHT = 150, LABEL_LETTERS = 8, TEXT_LINES = 4 };

/* The opacity that a cell has above that of its weight, so that the lightest can be seen. */
static const double LEAST_OPACITY = 0.1;

struct area {
    double x;
    double y;
    double width;
    double height;
};

static double map_height(const struct timeline *timeline) {
    return timeline->rows > 1 ? MAP_HEIGHT : STRIP_HEIGHT;
}

static double room_for(const struct layout *layout, const struct timeline *timeline) {
    return ceil(map_height(timeline) + TEXT_LINES * layout->font_size);
}

void heat_map_make_room(struct layout *layout, const struct timeline *timeline) {
    layout->top += room_for(layout, timeline);
    layout->height += room_for(layout, timeline);
}

/* Each shade is one path, as a browser would be slow to build an element for each cell. */
static void add_cells(struct buffer *out, const struct timeline *timeline, struct area area,
                      color_t color) {
    struct buffer paths[LEVELS + 1] = {0};
    for (uint32_t cell = 0; cell < timeline->cells; cell++)
        buffer_printf(&paths[timeline_level(timeline, cell, LEVELS)], "M%u %uh1v1h-1z",
                      cell / timeline->rows, cell % timeline->rows);
    buffer_printf(out,
                  "<g transform=\"translate(%g %g) scale(%g %g)\" fill=\"#%06x\" "
                  "shape-rendering=\"crispEdges\">\n",
                  area.x, area.y, area.width / timeline->columns, area.height / timeline->rows,
                  color);
    for (int level = 0; level <= LEVELS; level++) {
        if (paths[level].size)
            buffer_printf(
                out, "<path %sfill-opacity=\"%.2f\" d=\"%s\"/>\n", level ? "" : "fill=\"#888\" ",
                LEAST_OPACITY + (1 - LEAST_OPACITY) * level / LEVELS, buffer_string(&paths[level]));
        buffer_deinit(&paths[level]);
    }
    buffer_add_string(out, "</g>\n");
}

static void add_axes(struct buffer *out, const struct timeline *timeline,
                     const struct layout *layout, struct area area) {
    double size = layout->font_size, column_width = area.width / timeline->columns;
    struct buffer last = {0};
    timeline_add_label(&last, timeline, timeline->columns - 1);
    double label_width = size * layout->font_width * (double)MAX(last.size + 2, LABEL_LETTERS);
    buffer_deinit(&last);
    uint32_t step = timeline_label_step(label_width / column_width);
    for (uint32_t column = 0; column < timeline->columns; column += step) {
        double x = area.x + column * column_width, y = area.y + area.height;
        if (column && x + label_width > layout->width)
            break;
        buffer_printf(out, "<path stroke=\"#888\" d=\"M%g %gv%g\"/><text x=\"%g\" y=\"%g\">", x, y,
                      size, x + size / 4, y + size * 1.1);
        timeline_add_label(out, timeline, column);
        buffer_add_string(out, "</text>\n");
    }
    for (uint32_t half = 0; half < 2 && timeline->rows > 1; half++) {
        uint32_t row = half * timeline->rows / 2;
        buffer_printf(out, "<text text-anchor=\"end\" x=\"%g\" y=\"%g\">+", area.x - size / 3,
                      area.y + area.height * row / timeline->rows + size * 0.8);
        timeline_add_time(out, row * timeline->slice);
        buffer_add_string(out, "</text>\n");
    }
}

static void add_caption(struct buffer *out, const struct timeline *timeline, double x, double y) {
    buffer_printf(out, "<text x=\"%g\" y=\"%g\">", x, y);
    timeline_describe(out, timeline);
    buffer_add_string(out, "; the fullest has ");
    graph_add_count(out, timeline->graph, timeline->hottest);
    if (timeline->graph->count_name) {
        buffer_add_char(out, ' ');
        xml_add_text(out, span_of(timeline->graph->count_name));
    }
    buffer_add_string(out, "</text>\n");
}

void heat_map_add(struct buffer *out, const struct timeline *timeline, const struct layout *layout,
                  const struct color_options *colors) {
    double size = layout->font_size, top = layout->top - room_for(layout, timeline);
    double gutter = timeline->rows > 1 ? size * layout->font_width * LABEL_LETTERS : 0;
    struct area area = {.x = LAYOUT_MARGIN + gutter,
                        .y = top + size * 1.5,
                        .width = MAX(layout->width - 2 * LAYOUT_MARGIN - gutter, 1),
                        .height = map_height(timeline)};
    buffer_add_string(out, "<g id=\"timeline\">\n");
    add_caption(out, timeline, area.x, top + size);
    add_cells(out, timeline, area, palette_change_color(1, colors->colorblind));
    add_axes(out, timeline, layout, area);
    buffer_add_string(out, "</g>\n");
}
