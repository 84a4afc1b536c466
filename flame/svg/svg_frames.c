#include "flame/svg/svg_frames.h"

#include "flame/model/label.h"
#include "flame/svg/xml.h"
#include "lib/base/utf8.h"

enum { LABEL_INDENT = 3, SHORTEST_LABEL = 3 };

/* Appends ` name="12.34"`. */
static void add_pixels(struct buffer *out, struct span name, double value) {
    buffer_add_char(out, ' ');
    buffer_add(out, name);
    buffer_add(out, SPAN("=\""));
    weight_format(out, (weight_t)(uint64_t)(value * 100 + 0.5) * (WEIGHT_ONE / 100));
    buffer_add_char(out, '"');
}

void svg_add_title(struct buffer *out, const struct graph *graph, const struct box *box) {
    xml_add_text(out, box->depth ? box->frame->name : ROOT_FRAME.name);
    buffer_add(out, SPAN(" ("));
    graph_add_count(out, graph, box->depth ? box->total : graph->percent_base);
    buffer_add_char(out, ' ');

    xml_add_text(
        out, span_of(graph->count_name ? graph->count_name : graph->options.default_count_name));
    if (!box->depth) {
        buffer_add(out, SPAN(", 100%)"));
        return;
    }
    buffer_printf(out, ", %.2f%%", weight_percent(box->total, graph->percent_base));
    if (graph->profile.is_differential) {
        double change = graph_change(graph, box->self_growth);
        buffer_printf(out, "; %s%.2f%%", change > 0 ? "+" : "",
                      graph->percent_base ? 100 * change / weight_to_double(graph->percent_base)
                                          : 0);
    }
    buffer_add_char(out, ')');
}

static void add_rgb(struct buffer *out, color_t color) {
    buffer_add(out, SPAN("rgb("));
    for (int shift = 16; shift >= 0; shift -= 8) {
        buffer_add_number(out, color >> shift & 0xFF);
        buffer_add_char(out, shift ? ',' : ')');
    }
}

void svg_add_fill(struct buffer *out, const struct frame_style *style, const struct graph *graph,
                  const struct box *box) {
    color_t color = coloring_of_box(style->colors, graph, box);
    if (style->palette_map && !coloring_has_meaning(style->colors, graph, box))
        xml_add_text(out, palette_map_color(style->palette_map, box->frame->text, color));
    else
        add_rgb(out, color);
}

void svg_add_label(struct painter *painter, const struct box *box, double x, double width) {
    const struct layout *layout = painter->layout;
    double room = (width - LABEL_INDENT) / (layout->font_size * layout->font_width);
    if (room < SHORTEST_LABEL)
        return;
    struct buffer *out = painter->out;

    buffer_add(out, SPAN("<text"));
    add_pixels(out, SPAN("x"), x + LABEL_INDENT);
    add_pixels(out, SPAN("y"),
               layout_y(layout, box->depth) + (layout->row_height - 1) / 2 + layout->font_size / 3);
    buffer_add_char(out, '>');
    label_fit(&painter->label, box->depth ? box->frame : &ROOT_FRAME, (size_t)room, utf8_head);
    xml_add_text(out, buffer_span(&painter->label));
    buffer_add(out, SPAN("</text>"));
}

void svg_add_box(const struct box *box, void *context) {
    struct painter *painter = context;
    struct buffer *out = painter->out;
    const struct frame_markup *markup = nameattr_find(painter->style->nameattr, box->frame);
    bool is_link = markup && markup->is_link;
    buffer_add(out, is_link ? SPAN("<a") : SPAN("<g"));
    if (markup)
        buffer_add(out, markup->attributes);
    buffer_add(out, SPAN("><title>"));
    if (markup && markup->title.size)
        buffer_add(out, markup->title);
    else
        svg_add_title(out, painter->graph, box);

    double scale = (painter->layout->width - 2 * LAYOUT_MARGIN) / (double)painter->graph->whole;
    double x = LAYOUT_MARGIN + (double)box->offset * scale, width = (double)box->width * scale;
    buffer_add(out, SPAN("</title><rect"));
    add_pixels(out, SPAN("x"), x);
    add_pixels(out, SPAN("y"), layout_y(painter->layout, box->depth));
    add_pixels(out, SPAN("width"), width);
    add_pixels(out, SPAN("height"), MAX(painter->layout->row_height - 1, 1));
    buffer_add(out, SPAN(" fill=\""));
    svg_add_fill(out, painter->style, painter->graph, box);
    buffer_add(out, SPAN("\"/>"));
    svg_add_label(painter, box, x, width);
    buffer_add(out, is_link ? SPAN("</a>\n") : SPAN("</g>\n"));
}

void svg_add_frames(struct buffer *out, const struct graph *graph, const struct layout *layout,
                    const struct frame_style *style) {
    buffer_add_string(out, "<g id=\"frames\">\n");
    struct painter painter = {.out = out, .graph = graph, .layout = layout, .style = style};
    graph_walk(graph, layout->least, svg_add_box, &painter);
    buffer_deinit(&painter.label);
    buffer_add_string(out, "</g>\n");
}
