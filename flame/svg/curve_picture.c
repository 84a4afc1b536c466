#include "flame/svg/curve_picture.h"

#include <math.h>

#include "flame/color/coloring.h"
#include "flame/model/curve_labels.h"
#include "flame/svg/xml.h"
#include "lib/base/utf8.h"

enum { HEIGHT = 140, LABEL_LETTERS = 10, WEIGHT_PARTS = 5, LEAST_WIDTH = 2 };

/* In lines of text: the room above the plot, below it, and for each row of the legend. */
static const double ABOVE = 3, BELOW = 2.2, LEGEND_ROW = 1.4;

struct plot {
    struct buffer *out;
    const struct graph *graph;
    const struct curve *curve;
    double size; /* Of the font. */
    double letter;
    double left;
    double width;
    double bottom;
    struct buffer text;
};

static struct plot plot_of(const struct graph *graph, const struct layout *layout) {
    double letter = layout->font_size * layout->font_width;
    double left = LAYOUT_MARGIN + letter * LABEL_LETTERS;
    return (struct plot){.graph = graph,
                         .curve = &graph->curve,
                         .size = layout->font_size,
                         .letter = letter,
                         .left = left,
                         .width = MAX(layout->width - LAYOUT_MARGIN - LEAST_WIDTH - left, 1)};
}

static double x_of(const struct plot *plot, uint64_t time) {
    return plot->left + plot->width * (double)time / (double)plot->curve->span;
}

static double y_of(const struct plot *plot, weight_t weight) {
    return plot->bottom -
           HEIGHT * (double)weight / (double)plot->curve->points.items[plot->curve->peak].total;
}

/* Writes the plot's text, and empties it. */
static void put_text(struct plot *plot, const char *anchor, double x, double y) {
    buffer_printf(plot->out, "<text text-anchor=\"%s\" x=\"%.1f\" y=\"%.1f\">", anchor, x, y);
    xml_add_text(plot->out, buffer_span(&plot->text));
    buffer_add_string(plot->out, "</text>\n");
    plot->text.size = 0;
}

/* Returns the number of its rows. With no output it only counts them. */
static unsigned add_legend(struct plot *plot) {
    unsigned row = 0;
    double x = plot->left, size = plot->size;
    for (size_t band = 0; band < plot->curve->band_count; band++) {
        curve_name_band(&plot->text, plot->graph, band);
        double width = size * 2.5 + plot->letter * (double)utf8_columns(buffer_span(&plot->text));
        if (band && x + width > plot->left + plot->width) {
            x = plot->left;
            row++;
        }
        double y = plot->bottom + size * (BELOW + 0.6 + LEGEND_ROW * row);
        if (plot->out) {
            buffer_printf(plot->out,
                          "<rect x=\"%.1f\" y=\"%.1f\" width=\"%g\" height=\"%g\" fill=\"#%06x\"/>",
                          x, y - size * 0.85, size, size, coloring_of_band(band));
            put_text(plot, "start", x + size * 1.3, y);
        }
        x += width;
    }
    return row + 1;
}

static double room_for(const struct graph *graph, const struct layout *layout) {
    struct plot plot = plot_of(graph, layout);
    unsigned rows = add_legend(&plot);
    buffer_deinit(&plot.text);
    return ceil(HEIGHT + layout->font_size * (ABOVE + BELOW + LEGEND_ROW * rows));
}

void curve_picture_make_room(struct layout *layout, const struct graph *graph) {
    layout->top += room_for(graph, layout);
    layout->height += room_for(graph, layout);
}

/* A band is filled down to the axis, and the lower ones cover it. A summit is never too thin. */
static void add_band(struct plot *plot, size_t band) {
    const struct curve *curve = plot->curve;
    const struct curve_point *points = curve->points.items;
    buffer_printf(plot->out, "<path fill=\"#%06x\" d=\"M%.1f %.1f", coloring_of_band(band),
                  x_of(plot, points->time), plot->bottom);
    for (size_t i = 0; i < curve->points.count; i++) {
        weight_t height = curve_height(&points[i], band);
        if (curve->has_snapshots || !i || height != curve_height(&points[i - 1], band))
            buffer_printf(plot->out, curve->has_snapshots ? "L%.1f %.1f" : "H%.1fV%.1f",
                          x_of(plot, points[i].time), y_of(plot, height));
    }
    buffer_printf(plot->out, "H%.1fV%.1fz", x_of(plot, VECTOR_LAST(curve->points).time),
                  plot->bottom);
    for (size_t i = 0; i < curve->points.count; i++)
        if (curve_is_summit(curve, i))
            buffer_printf(plot->out, "M%.1f %.1fV%.1fh%dV%.1fz", x_of(plot, points[i].time),
                          plot->bottom, y_of(plot, curve_height(&points[i], band)), LEAST_WIDTH,
                          plot->bottom);
    buffer_add_string(plot->out, "\"/>\n");
}

static void add_axes(struct plot *plot) {
    const struct curve *curve = plot->curve;
    weight_t rise = curve_weight_step(plot->graph, WEIGHT_PARTS);
    for (weight_t weight = 0; weight <= curve->points.items[curve->peak].total; weight += rise) {
        buffer_printf(plot->out, "<path stroke=\"#888\" opacity=\".4\" d=\"M%.1f %.1fh%.1f\"/>",
                      plot->left, y_of(plot, weight), plot->width);
        curve_add_amount(&plot->text, plot->graph, weight);
        put_text(plot, "end", plot->left - plot->size / 3, y_of(plot, weight) + plot->size / 3);
    }
    uint64_t step = curve_time_step(curve, MIN(plot->width / (plot->letter * LABEL_LETTERS), 20));
    for (uint64_t tick = 0; tick <= curve->span / step; tick++) {
        double x = x_of(plot, tick * step);
        buffer_printf(plot->out, "<path stroke=\"#888\" d=\"M%.1f %.1fv4\"/>", x, plot->bottom);
        curve_add_tick(&plot->text, curve, tick * step);
        bool fits = x + plot->letter * (double)plot->text.size / 2 < plot->left + plot->width;
        put_text(plot, fits ? "middle" : "end", x, plot->bottom + plot->size * 1.3);
    }
}

static void add_marks(struct plot *plot) {
    const struct curve *curve = plot->curve;
    const struct curve_point *peak = &curve->points.items[curve->peak];
    double x = x_of(plot, peak->time) + LEAST_WIDTH / 2.0, top = plot->bottom - HEIGHT;
    bool is_late = peak->time > curve->span / 2;
    buffer_printf(plot->out, "<path fill=\"#888\" d=\"M%.1f %.1fl-5 -9h10z\"/>", x, top - 1);
    curve_add_amount(&plot->text, plot->graph, peak->total);
    curve_add_moment(&plot->text, plot->graph, curve->peak);
    put_text(plot, is_late ? "end" : "start", x + (is_late ? -8 : 8), top - 3);
    curve_add_caption(&plot->text, curve);
    buffer_add_string(&plot->text, "; the graph shows ");
    curve_add_amount(&plot->text, plot->graph, curve->points.items[curve->shown].total);
    curve_add_moment(&plot->text, plot->graph, curve->shown);
    put_text(plot, "start", plot->left, top - plot->size * (ABOVE - 1));
    for (size_t i = 0; curve->has_snapshots && i < curve->points.count; i++)
        buffer_printf(plot->out, "<circle fill=\"#888\" r=\"2\" cx=\"%.1f\" cy=\"%.1f\"/>\n",
                      x_of(plot, curve->points.items[i].time),
                      y_of(plot, curve->points.items[i].total));
    if (curve->shown != curve->peak)
        buffer_printf(plot->out, "<path stroke=\"#888\" stroke-width=\"2\" d=\"M%.1f %.1fv%d\"/>\n",
                      x_of(plot, curve->points.items[curve->shown].time), top, HEIGHT);
}

void curve_picture_add(struct buffer *out, const struct graph *graph, const struct layout *layout) {
    struct plot plot = plot_of(graph, layout);
    plot.out = out;
    plot.bottom = layout->top - room_for(graph, layout) + plot.size * ABOVE + HEIGHT;
    buffer_add_string(out, "<g id=\"timeline\">\n");
    add_axes(&plot);
    for (size_t band = graph->curve.band_count; band--;)
        add_band(&plot, band);
    add_marks(&plot);
    add_legend(&plot);
    buffer_add_string(out, "</g>\n");
    buffer_deinit(&plot.text);
}
