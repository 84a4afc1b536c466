#include "flame/terminal_curve.h"

#include <stdlib.h>

#include "flame/model/curve_labels.h"
#include "lib/base/utf8.h"

enum { ROWS = 10, LABEL_COLUMNS = 12, TICK_COLUMNS = 10 };

/* By band, so that they differ without colours. */
static const char MARKS[MOST_BANDS + 1] = "#*=o+%x.";

struct plot {
    const struct graph *graph;
    const struct curve *curve;
    size_t columns; /* Of the screen. */
    size_t width;   /* Of the curve. */
    enum colors colors;
    struct buffer line;
};

static size_t column_of(const struct plot *plot, uint64_t time) {
    return (size_t)MIN((weight_t)time * plot->width / plot->curve->span, plot->width - 1);
}

static void put_line(struct buffer *out, struct plot *plot) {
    utf8_add_for_terminal(out, utf8_head_columns(buffer_span(&plot->line), plot->columns));
    buffer_add_char(out, '\n');
    plot->line.size = 0;
}

/* By column: the highest of its points, or else, in a log, the last one before it. */
static struct curve_point *find_columns(const struct plot *plot) {
    struct curve_point *columns = xcalloc(plot->width, sizeof *columns), last = {0};
    const struct curve_point *point = plot->curve->points.items,
                             *end = point + plot->curve->points.count;
    for (size_t column = 0; column < plot->width; column++) {
        if (!plot->curve->has_snapshots && (point == end || column_of(plot, point->time) > column))
            columns[column] = last;
        for (; point < end && column_of(plot, point->time) == column; last = *point++)
            if (point->total > columns[column].total)
                columns[column] = *point;
    }
    return columns;
}

static void add_mark(struct buffer *out, const struct plot *plot, size_t band) {
    terminal_start_color(out, plot->colors, coloring_of_band(band));
    buffer_add_char(out, MARKS[band]);
    terminal_end_color(out, plot->colors);
}

/* A row is filled if the curve reaches its middle, and the lowest if anything is held. */
static void add_row(struct buffer *out, struct plot *plot, const struct curve_point *columns,
                    unsigned row) {
    weight_t peak = plot->curve->points.items[plot->curve->peak].total;
    weight_t middle = peak * (2 * row - 1) / ROWS / 2;
    if (row % (ROWS / 2) == 0)
        curve_add_amount(&plot->line, plot->graph, peak * row / ROWS);
    buffer_printf(out, "%*s|", LABEL_COLUMNS - 1,
                  plot->line.size < LABEL_COLUMNS ? buffer_string(&plot->line) : "");
    plot->line.size = 0;
    for (size_t column = 0, written = 0; column < plot->width; column++) {
        const struct curve_point *point = &columns[column];
        if (point->total < (row > 1 ? middle : 1))
            continue;
        size_t band = 0;
        while (curve_height(point, band) < (point->total < middle ? point->total / 2 : middle))
            band++;
        buffer_printf(out, "%*s", (int)(column - written), "");
        add_mark(out, plot, band);
        written = column + 1;
    }
    buffer_add_char(out, '\n');
}

static void add_axis(struct buffer *out, struct plot *plot) {
    struct buffer label = {0};
    uint64_t step = curve_time_step(plot->curve, (double)plot->width / TICK_COLUMNS);
    for (uint64_t tick = 0; tick <= plot->curve->span / step; tick++, label.size = 0) {
        size_t at = LABEL_COLUMNS + column_of(plot, tick * step);
        curve_add_tick(&label, plot->curve, tick * step);
        if (at >= plot->line.size && at + label.size < plot->columns)
            buffer_printf(&plot->line, "%*s|%s", (int)(at - plot->line.size), "",
                          buffer_string(&label));
    }
    put_line(out, plot);
    buffer_deinit(&label);
}

static void add_peak(struct buffer *out, struct plot *plot) {
    const struct curve_point *peak = &plot->curve->points.items[plot->curve->peak];
    struct buffer words = {0};
    curve_add_amount(&words, plot->graph, peak->total);
    curve_add_moment(&words, plot->graph, plot->curve->peak);
    size_t at = LABEL_COLUMNS + column_of(plot, peak->time);
    if (words.size < at)
        buffer_printf(&plot->line, "%*s v", (int)at - 1, buffer_string(&words));
    else
        buffer_printf(&plot->line, "%*sv %s", (int)at, "", buffer_string(&words));
    put_line(out, plot);
    buffer_deinit(&words);
}

static void add_legend(struct buffer *out, struct plot *plot) {
    for (size_t band = 0, used = 0; band < plot->curve->band_count; band++) {
        curve_name_band(&plot->line, plot->graph, band);
        struct span name = utf8_head_columns(buffer_span(&plot->line), plot->columns - 2);
        size_t width = utf8_columns(name) + 4;
        bool wraps = used + width > plot->columns + 2;
        buffer_add_string(out, !band ? "" : wraps ? "\n" : "  ");
        used = wraps ? width : used + width;
        add_mark(out, plot, band);
        buffer_add_char(out, ' ');
        utf8_add_for_terminal(out, name);
    }
    buffer_add_string(out, "\n\n");
}

void terminal_curve_add(struct buffer *out, const struct terminal_options *options,
                        const struct graph *graph) {
    struct plot plot = {.graph = graph,
                        .curve = &graph->curve,
                        .columns = MAX(terminal_find_columns(options->columns), LABEL_COLUMNS + 1),
                        .colors = terminal_find_colors()};
    plot.width = plot.columns - LABEL_COLUMNS;
    struct curve_point *columns = find_columns(&plot);
    curve_add_caption(&plot.line, plot.curve);
    put_line(out, &plot);
    add_peak(out, &plot);
    for (unsigned row = ROWS; row; row--)
        add_row(out, &plot, columns, row);
    add_axis(out, &plot);
    add_legend(out, &plot);
    free(columns);
    buffer_deinit(&plot.line);
}
