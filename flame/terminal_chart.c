#include "flame/terminal_chart.h"

#include <math.h>
#include <stdlib.h>

#include "flame/chart/captions.h"
#include "flame/model/label.h"
#include "lib/base/utf8.h"

enum { TICK_COLUMNS = 12 };

struct sheet {
    struct buffer *out;
    const struct chart *chart;
    const struct color_options *color_options;
    size_t columns;
    enum colors colors;
    struct buffer text;
};

static size_t column_at(const struct sheet *sheet, uint64_t time) {
    const struct chart *chart = sheet->chart;
    return (size_t)llround((double)(time - chart->start) / (double)(chart->end - chart->start) *
                           (double)sheet->columns);
}

/* Moves the lines of the sheet's text to the output, cut to its width. */
static void add_lines(struct sheet *sheet) {
    for (struct span rest = buffer_span(&sheet->text); rest.size;) {
        utf8_add_for_terminal(sheet->out, utf8_head_columns(span_cut(&rest, '\n'), sheet->columns));
        buffer_add_char(sheet->out, '\n');
    }
    sheet->text.size = 0;
}

static void add_axis(struct sheet *sheet) {
    const struct chart *chart = sheet->chart;
    struct buffer *text = &sheet->text;
    uint64_t length = chart->end - chart->start;
    uint64_t step = captions_tick_step(length / MAX(sheet->columns / TICK_COLUMNS, 2));
    for (uint64_t time = (chart->start + step - 1) / step * step; time < chart->end; time += step) {
        size_t column = column_at(sheet, time), before = text->size;
        if (column < before)
            continue;
        buffer_printf(text, "%*s|", (int)(column - before), "");
        captions_add_tick(text, time, step);
        text->size = text->size > sheet->columns ? before : text->size;
    }
    add_lines(sheet);
}

struct text_line {
    struct buffer text;
    size_t columns;
};

/* A block of merged frames is filled with `~`, and anything with many gaps with dots. */
static void add_block(struct sheet *sheet, struct text_line *line, const struct block *block) {
    size_t start = MIN(column_at(sheet, block->start), sheet->columns - 1),
           end = MAX(column_at(sheet, block->end), start + 1);
    start = MAX(start, line->columns);
    if (end <= start)
        return;
    bool is_named = block->name != NO_ID, is_merged = block->frames > 1;
    const struct frame *frame = block_frame(sheet->chart, block);
    size_t room = end - start - 1;
    label_fit(&sheet->text, frame, room, utf8_head_columns);
    buffer_printf(&line->text, "%*s", (int)(start - line->columns), "");
    terminal_start_color(&line->text, sheet->colors,
                         is_named ? coloring_of_frame(sheet->color_options, frame, false)
                                  : BLOCK_GREY);
    const char *filling = block_fullness(block) < 0.75 ? "."
                          : is_merged                  ? "~"
                          : sheet->colors              ? " "
                                                       : "_";
    buffer_add_string(&line->text, is_merged ? filling : "|");
    utf8_add_for_terminal(&line->text, buffer_span(&sheet->text));
    for (size_t filled = utf8_columns(buffer_span(&sheet->text)); filled < room; filled++)
        buffer_add_string(&line->text, filling);
    terminal_end_color(&line->text, sheet->colors);
    line->columns = end;
    sheet->text.size = 0;
}

static void add_lane(struct sheet *sheet, const struct lane_blocks *lane) {
    captions_add_lane(&sheet->text, sheet->chart, lane);
    add_lines(sheet);
    struct text_line *lines = xcalloc(lane->rows, sizeof *lines);
    for (size_t at = 0; at < lane->blocks.count; at++)
        add_block(sheet, &lines[lane->blocks.items[at].row], &lane->blocks.items[at]);
    for (size_t row = 0; row < lane->rows; row++) {
        buffer_add(sheet->out, buffer_span(&lines[row].text));
        buffer_add_char(sheet->out, '\n');
        buffer_deinit(&lines[row].text);
    }
    free(lines);
}

void terminal_chart_add(struct buffer *out, const struct terminal_options *options,
                        const struct chart *chart) {
    struct sheet sheet = {.out = out,
                          .chart = chart,
                          .color_options = &options->colors,
                          .columns = terminal_find_columns(options->columns),
                          .colors = terminal_find_colors()};
    uint64_t length = chart->end - chart->start;
    struct chart_blocks blocks;
    blocks_init(&blocks, chart, length / sheet.columns);
    buffer_printf(&sheet.text, "%s: ", options->title);
    captions_add_length(&sheet.text, length);
    buffer_add_string(&sheet.text, ", at ");
    captions_add_length(&sheet.text, length / sheet.columns);
    buffer_printf(&sheet.text, " a column\n%s", options->subtitle ? options->subtitle : "");
    add_lines(&sheet);
    add_axis(&sheet);
    for (size_t i = 0; i < blocks.lanes.count; i++)
        add_lane(&sheet, &blocks.lanes.items[i]);
    buffer_add_string(&sheet.text,
                      "~ thin frames, merged, named if one has most of the time; . with gaps\n");
    captions_add_hidden(&sheet.text, &blocks);
    add_lines(&sheet);
    terminal_add_legend(out, sheet.colors, &options->colors, chart->graph);
    blocks_deinit(&blocks);
    buffer_deinit(&sheet.text);
}
