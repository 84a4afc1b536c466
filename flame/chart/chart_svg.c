#include "flame/chart/chart_svg.h"

#include <math.h>

#include "flame/chart/captions.h"
#include "flame/chart/chart_data.h"
#include "flame/svg/svg_frames.h"
#include "flame/svg/xml.h"

enum { CELL_PIXELS = 4, MOST_BLOCKS = 12000, TICK_LETTERS = 16 };

struct picture {
    struct chart *chart;
    const struct layout_options *options;
    const struct frame_style *style;
    struct chart_blocks blocks;
    struct layout layout;
    double scale;       /* Pixels in a nanosecond. */
    double line_height; /* Of a line of text. */
    struct buffer frames;
    struct buffer captions;
    struct buffer text;
};

static double x_of(const struct picture *picture, uint64_t time) {
    return LAYOUT_MARGIN + (double)(time - picture->chart->start) * picture->scale;
}

static void find_blocks(struct picture *picture, const struct layout_options *options) {
    double width = picture->layout.width - 2 * LAYOUT_MARGIN, cell = CELL_PIXELS;
    if (options->min_width_is_given)
        cell = MIN(options->min_width * (options->min_width_is_percent ? width / 100 : 1), width);
    for (;;) {
        blocks_init(&picture->blocks, picture->chart, (uint64_t)(cell / picture->scale));
        double excess = (double)picture->blocks.count / MOST_BLOCKS;
        if (options->min_width_is_given || excess <= 1 || cell > width / 20)
            return;
        blocks_deinit(&picture->blocks);
        cell = MIN(cell * MAX(excess * 1.2, 1.5), width / 10);
    }
}

/*
 * Draws merged frames, or one with many gaps, the paler the more gaps there are. The title of
 * merged frames has the form of a frame's, with a name in brackets.
 */
static void add_pale(struct picture *picture, struct painter *painter, const struct block *block,
                     struct box box) {
    struct buffer *out = painter->out, *text = &picture->text;
    const struct graph *graph = painter->graph;
    bool is_named = block->name != NO_ID;
    double x = x_of(picture, block->start), width = MAX(x_of(picture, block->end) - x, 1);
    text->size = 0;
    bool is_merged = block->frames > 1;
    if (is_merged)
        buffer_printf(text, "[%u thin frames%s", block->frames, is_named ? ", mostly " : "");
    buffer_add(text, box.frame->name);
    buffer_add_string(text, is_merged ? "]" : "");
    buffer_add_string(out, is_merged ? "<g class=\"merged\"><title>" : "<g><title>");
    svg_add_title(out, graph,
                  &(struct box){.frame = &(struct frame){.name = buffer_span(text)},
                                .depth = 1,
                                .total = block->weight});
    buffer_printf(out, "</title><rect x=\"%.2f\" y=\"%.0f\" width=\"%.2f\" height=\"%g\" fill=\"",
                  x, layout_y(painter->layout, box.depth), width,
                  MAX(painter->layout->row_height - 1, 1));
    if (is_named)
        svg_add_fill(out, picture->style, graph, &box);
    else
        buffer_printf(out, "rgb(%d,%d,%d)", BLOCK_GREY >> 16, BLOCK_GREY >> 8 & 0xFF,
                      BLOCK_GREY & 0xFF);
    buffer_printf(out, "\" opacity=\"%.2f\"/>",
                  (is_merged ? 0.8 : 1) * (0.3 + 0.7 * block_fullness(block)));
    if (is_named)
        svg_add_label(painter, &box, x, width);
    buffer_add_string(out, "</g>\n");
}

static void add_caption(struct picture *picture, const char *class, double x, double y,
                        struct span text) {
    buffer_printf(&picture->captions, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
    xml_add_text(&picture->captions, text);
    buffer_add_string(&picture->captions, "</text>\n");
}

/* Draws the root and the lanes from TOP down, and returns where they end. */
static double add_lanes(struct picture *picture, double top) {
    const struct chart *chart = picture->chart;
    /* The painter places a box by its share of the graph's whole, which here is time. */
    struct graph graph = *chart->graph;
    graph.whole = chart->end - chart->start;
    struct layout layout = picture->layout;
    layout.inverted = true;
    layout.top = top;
    struct painter painter = {
        .out = &picture->frames, .graph = &graph, .style = picture->style, .layout = &layout};
    svg_add_box(&(struct box){.frame = &NO_FRAME, .width = graph.whole}, &painter);
    top += layout.row_height;
    for (size_t i = 0; i < picture->blocks.lanes.count; i++) {
        const struct lane_blocks *lane = &picture->blocks.lanes.items[i];
        picture->text.size = 0;
        captions_add_lane(&picture->text, chart, lane);
        buffer_printf(&picture->captions, "<path d=\"M%d %.1fH%g\"/>", LAYOUT_MARGIN, top + 2.5,
                      layout.width - LAYOUT_MARGIN);
        top += picture->line_height + 4;
        add_caption(picture, "lane", LAYOUT_MARGIN, top - 5, buffer_span(&picture->text));
        layout.top = top - layout.row_height;
        for (size_t at = 0; at < lane->blocks.count; at++) {
            const struct block *block = &lane->blocks.items[at];
            struct box box = {
                .frame = block_frame(chart, block),
                .depth = block->row + 1,
                .offset = block->start - chart->start,
                .width = MAX(block->end - block->start, (uint64_t)(0.5 / picture->scale)),
                .total = block->weight,
            };
            if (block->frames > 1 || block_fullness(block) < 0.9)
                add_pale(picture, &painter, block, box);
            else
                svg_add_box(&box, &painter);
        }
        top += lane->rows * layout.row_height;
    }
    buffer_deinit(&painter.label);
    return top;
}

static void add_axis(struct picture *picture, double top, double bottom) {
    const struct chart *chart = picture->chart;
    double letter = picture->layout.font_size * picture->layout.font_width;
    uint64_t step = captions_tick_step(
        (uint64_t)MIN(MAX(TICK_LETTERS * letter, 20) / picture->scale, (double)INT64_MAX / 4));
    for (uint64_t time = (chart->start + step - 1) / step * step; time <= chart->end;
         time += step) {
        double x = x_of(picture, time);
        buffer_printf(&picture->captions, "<path d=\"M%.1f %.0fV%.0f\"/>", x, top, bottom);
        picture->text.size = 0;
        captions_add_tick(&picture->text, time, step);
        if (x + letter * (double)picture->text.size <= picture->layout.width)
            add_caption(picture, "tick", x + 3, top + picture->layout.font_size,
                        buffer_span(&picture->text));
    }
}

/* Writes a line for each note from TOP down, and returns where they end. */
static double add_notes(struct picture *picture, double top) {
    picture->text.size = 0;
    captions_add_caveats(&picture->text, picture->chart);
    captions_add_hidden(&picture->text, &picture->blocks);
    for (struct span rest = buffer_span(&picture->text); rest.size;) {
        add_caption(picture, "note", LAYOUT_MARGIN, top + picture->layout.font_size,
                    span_cut(&rest, '\n'));
        top += picture->line_height;
    }
    return top;
}

static void draw(void *context, struct buffer *out, struct layout *result) {
    struct picture *picture = context;
    const struct layout_options *options = picture->options;
    struct layout *layout = &picture->layout;
    layout_init(layout, options, NULL);
    picture->line_height = ceil(layout->font_size * 1.5);
    picture->scale =
        (layout->width - 2 * LAYOUT_MARGIN) / (double)(picture->chart->end - picture->chart->start);
    find_blocks(picture, options);
    double top = ceil(add_notes(picture, layout->top));
    double bottom = add_lanes(picture, top + picture->line_height);
    add_axis(picture, top, bottom);
    layout->height = ceil(bottom + layout->bottom);
    *result = *layout;
    buffer_add_string(out, "<g id=\"axis\">\n");
    buffer_add(out, buffer_span(&picture->captions));
    buffer_add_string(out, "</g>\n<g id=\"frames\">\n");
    buffer_add(out, buffer_span(&picture->frames));
    buffer_add_string(out, "</g>\n");
    blocks_deinit(&picture->blocks);
    buffer_deinit(&picture->text);
    buffer_deinit(&picture->captions);
    buffer_deinit(&picture->frames);
}

static void add_lane_data(void *context, struct buffer *out, const struct viewer_data *data) {
    const struct picture *picture = context;
    chart_data_add(out, picture->chart, data);
}

void chart_svg_add(struct buffer *out, const struct svg_options *options, struct chart *chart,
                   const struct frame_style *style, bool is_shown) {
    struct picture picture = {.chart = chart, .options = &options->layout, .style = style};
    const struct svg_chart parts = {
        .context = &picture, .draw = is_shown ? draw : NULL, .add_lanes = add_lane_data};
    svg_add_graph(out, options, chart->graph, style, &parts);
}
