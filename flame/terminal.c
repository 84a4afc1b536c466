#include "flame/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "flame/color/cube.h"
#include "flame/color/legend.h"
#include "flame/model/amount.h"
#include "flame/model/label.h"
#include "flame/model/timeline.h"
#include "lib/base/utf8.h"

enum { USUAL_COLUMNS = 80, MOST_COLUMNS = 10000, TIMELINE_ROWS = 10, ROW_LABEL_COLUMNS = 8 };

/* A cell of the timeline, from empty to the fullest. */
static const char shades[] = " .:-=+*#@";

struct text_row {
    struct buffer text;
    size_t columns;
};

struct screen {
    const struct graph *graph;
    const struct color_options *color_options;
    size_t columns;
    enum colors colors;
    VECTOR(struct text_row) rows;
    struct buffer label;
};

size_t terminal_find_columns(uint64_t columns) {
    struct winsize size;
    for (int fd = 1; fd <= 2 && !columns; fd++)
        if (ioctl(fd, TIOCGWINSZ, &size) == 0)
            columns = size.ws_col;
    const char *variable = getenv("COLUMNS");
    if (!columns && variable)
        span_to_decimal(span_of(variable), &columns);
    return columns ? MIN(columns, MOST_COLUMNS) : USUAL_COLUMNS;
}

enum colors terminal_find_colors(void) {
    const char *none = getenv("NO_COLOR"), *kind = getenv("COLORTERM");
    if (none && *none)
        return COLORS_NONE;
    return kind && (strcmp(kind, "truecolor") == 0 || strcmp(kind, "24bit") == 0) ? COLORS_TRUE
                                                                                  : COLORS_256;
}

void terminal_start_color(struct buffer *out, enum colors colors, color_t color) {
    unsigned red = color >> 16 & 0xFF, green = color >> 8 & 0xFF, blue = color & 0xFF;
    if (colors == COLORS_TRUE)
        buffer_printf(out, "\033[38;5;16;48;2;%u;%u;%um", red, green, blue);
    else if (colors == COLORS_256)
        buffer_printf(out, "\033[38;5;16;48;5;%um", cube_color(color));
}

void terminal_end_color(struct buffer *out, enum colors colors) {
    buffer_add_string(out, colors ? "\033[0m" : "");
}

static size_t column_of(const struct screen *screen, weight_t offset) {
    return (size_t)llround((double)offset / (double)screen->graph->whole * (double)screen->columns);
}

static void add_box(const struct box *box, void *context) {
    struct screen *screen = context;
    const struct graph *graph = screen->graph;
    size_t start = column_of(screen, box->offset),
           end = column_of(screen, box->offset + box->width);
    if (start == end)
        return;
    while (screen->rows.count <= box->depth)
        *VECTOR_PUSH(screen->rows) = (struct text_row){0};
    struct text_row *row = &screen->rows.items[box->depth];
    size_t room = end - start - 1;
    label_fit(&screen->label, box->depth ? box->frame : &ROOT_FRAME, room, utf8_head_columns);
    if (box->depth && utf8_columns(buffer_span(&screen->label)) + sizeof " 100.0%" <= room)
        buffer_printf(&screen->label, " %.1f%%", weight_percent(box->total, graph->percent_base));
    buffer_printf(&row->text, "%*s", (int)(start - row->columns), "");
    terminal_start_color(&row->text, screen->colors,
                         coloring_of_box(screen->color_options, graph, box));
    buffer_add_char(&row->text, '|');
    utf8_add_for_terminal(&row->text, buffer_span(&screen->label));
    for (size_t filled = utf8_columns(buffer_span(&screen->label)); filled < room; filled++)
        buffer_add_char(&row->text, screen->colors ? ' ' : '_');
    terminal_end_color(&row->text, screen->colors);
    row->columns = end;
}

static void add_rows(struct buffer *out, struct screen *screen) {
    const struct graph *graph = screen->graph;
    graph_walk(graph, MAX(graph->whole / screen->columns, 1), add_box, screen);
    for (size_t i = 0; i < screen->rows.count; i++) {
        buffer_add(out, buffer_span(&screen->rows.items[i].text));
        buffer_add_char(out, '\n');
        buffer_deinit(&screen->rows.items[i].text);
    }
}

static void add_line(struct buffer *out, const struct screen *screen, struct buffer *line) {
    utf8_add_for_terminal(out, utf8_head_columns(buffer_span(line), screen->columns));
    buffer_add_string(out, line->size ? "\n" : "");
    line->size = 0;
}

static void add_cell(struct buffer *out, const struct screen *screen,
                     const struct timeline *timeline, uint32_t cell, size_t width) {
    unsigned levels = sizeof shades - 2, level = timeline_level(timeline, cell, levels);
    enum colors colors = level ? screen->colors : COLORS_NONE;
    terminal_start_color(
        out, colors,
        palette_change_color((double)level / levels, screen->color_options->colorblind));
    for (size_t i = 0; i < width; i++)
        buffer_add_char(out, shades[level]);
    terminal_end_color(out, colors);
}

static void add_time_axis(struct buffer *line, const struct timeline *timeline, size_t indent,
                          size_t width) {
    struct buffer label = {0};
    timeline_add_label(&label, timeline, timeline->columns - 1);
    uint32_t step = timeline_label_step((double)(label.size + 3) / (double)width);
    for (uint32_t column = 0; column < timeline->columns; column += step) {
        label.size = 0;
        timeline_add_label(&label, timeline, column);
        size_t at = indent + column * width;
        if (at >= line->size && column * width + label.size < timeline->columns * width)
            buffer_printf(line, "%*s|%s", (int)(at - line->size), "", buffer_string(&label));
    }
    buffer_deinit(&label);
}

static void add_timeline(struct buffer *out, const struct screen *screen, struct buffer *line) {
    size_t room = MAX(screen->columns, ROW_LABEL_COLUMNS + 2) - ROW_LABEL_COLUMNS;
    struct timeline timeline;
    timeline_init(&timeline, screen->graph,
                  (struct timeline_room){.columns = (uint32_t)room, .rows = TIMELINE_ROWS});
    size_t indent = timeline.rows > 1 ? ROW_LABEL_COLUMNS : 0, width = room / timeline.columns;
    timeline_describe(line, &timeline);
    buffer_add_string(line, "; @ is up to ");
    amount_add(line, screen->graph, graph_measure(screen->graph), timeline.hottest);
    add_line(out, screen, line);
    for (uint32_t row = 0; row < timeline.rows; row++) {
        if (indent) {
            buffer_add_char(line, '+');
            timeline_add_time(line, row * timeline.slice);
            buffer_printf(out, "%*s ", ROW_LABEL_COLUMNS - 1,
                          line->size < ROW_LABEL_COLUMNS ? buffer_string(line) : "");
            line->size = 0;
        }
        for (uint32_t cell = row; cell < timeline.cells; cell += timeline.rows)
            add_cell(out, screen, &timeline, cell, width);
        buffer_add_char(out, '\n');
    }
    add_time_axis(line, &timeline, indent, width);
    add_line(out, screen, line);
    timeline_deinit(&timeline);
}

void terminal_add_legend(struct buffer *out, enum colors colors,
                         const struct color_options *options, const struct graph *graph) {
    struct legend_entry entries[MOST_LEGEND_ENTRIES];
    for (size_t i = 0, count = colors ? legend_of(options, graph, entries) : 0; i < count; i++) {
        terminal_start_color(out, colors, entries[i].color);
        buffer_add_char(out, ' ');
        utf8_add_printable(out, entries[i].label);
        buffer_add_char(out, ' ');
        terminal_end_color(out, colors);
        buffer_add_char(out, i + 1 < count ? ' ' : '\n');
    }
}

void terminal_add_graph(struct buffer *out, const struct terminal_options *options,
                        const struct graph *graph) {
    struct screen screen = {.graph = graph,
                            .color_options = &options->colors,
                            .columns = terminal_find_columns(options->columns),
                            .colors = terminal_find_colors()};
    struct buffer line = {0};
    buffer_printf(&line, "%s: ", options->title);
    amount_add(&line, graph, graph_measure(graph), graph->percent_base);
    moment_describe(&graph_measure(graph)->moment, &line);
    add_line(out, &screen, &line);
    buffer_add_string(&line, options->subtitle ? options->subtitle : "");
    add_line(out, &screen, &line);
    if (graph->options.timeline && !graph_has_curve(graph))
        add_timeline(out, &screen, &line);
    add_rows(out, &screen);

    terminal_add_legend(out, screen.colors, &options->colors, graph);
    legend_add_vanished(&line, graph);
    add_line(out, &screen, &line);
    buffer_deinit(&line);
    buffer_deinit(&screen.label);
    free(screen.rows.items);
}
