#include "flame/svg/viewer_data.h"

#include <stdlib.h>

#include "flame/color/legend.h"
#include "flame/model/label.h"
#include "flame/svg/detail.h"
#include "lib/base/varint.h"
#include "lib/io/deflate.h"
#include "lib/profile/tag.h"
#include "lib/report/json.h"

void viewer_data_init(struct viewer_data *data, const struct graph *graph) {
    const struct tree *tree = &graph->tree;
    *data = (struct viewer_data){
        .graph = graph, .ids = xcalloc(names_count(&graph->profile.names), sizeof *data->ids)};
    data->lengths = detail_choose(graph, &data->left_out);
    for (size_t row = 1; row <= tree->rows.count; row++)
        for (int column = 0; column <= (graph->differential ? BEFORE : AFTER); column++)
            data->unit = weight_gcd(data->unit, tree->offsets[row][column]);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        data->branch_count += data->lengths[i] > 0;
        for (uint32_t at = branch->from; at < branch->from + data->lengths[i]; at++) {
            uint32_t name = tree_frames(tree, branch)[at];
            if (data->ids[name])
                continue;
            *VECTOR_PUSH(data->names) = name;
            data->ids[name] = (uint32_t)data->names.count;
        }
    }
}

void viewer_data_deinit(struct viewer_data *data) {
    free(data->lengths);
    free(data->names.items);
    free(data->ids);
}

static void add_text(struct buffer *out, const char *key, const char *text) {
    buffer_printf(out, "\"%s\":", key);
    json_add_string(out, span_of(text ? text : ""));
    buffer_add_char(out, ',');
}

static void add_number(struct buffer *out, const char *key, double number) {
    buffer_printf(out, "\"%s\":%.17g,", key, number);
}

static void add_settings(struct buffer *out, const struct flame_settings *settings) {
    add_text(out, "title", settings->title);
    add_text(out, "subtitle", settings->subtitle);
    add_text(out, "nameType", settings->name_type);
    add_text(out, "sort", flame_sort_name((size_t)settings->sort));
    add_text(out, "diffBy", flame_diff_by_name((size_t)settings->diff_by));
    add_text(out, "diffWidth", flame_diff_width_name((size_t)settings->diff_width));
    add_number(out, "width", settings->width);
    add_number(out, "rowHeight", settings->frame_height);
    add_number(out, "minWidth", settings->min_width);
    add_number(out, "minWidthIsPercent", settings->min_width_is_percent);
    add_number(out, "factor", settings->factor);
    add_number(out, "inverted", settings->inverted);
    add_number(out, "chart", settings->flamechart);
    add_number(out, "negate", settings->negate);
    add_number(out, "showsWakers", palette_shows_wakers(settings->palette));
    add_number(out, "grew", palette_change_color(1, settings->colorblind));
    add_number(out, "shrank", palette_change_color(-1, settings->colorblind));
}

static void add_legend(struct buffer *out, const struct graph *graph) {
    struct legend_entry entries[MOST_LEGEND_ENTRIES];
    buffer_add_string(out, "\"legend\":[");
    for (size_t i = 0, count = legend_of(graph, entries); i < count; i++)
        buffer_printf(out, "%s[\"%s\",%u]", i ? "," : "", entries[i].label, entries[i].color);
    buffer_add_string(out, "],");
}

/* What palette.map and --nameattr say, as [id, colour, attributes, title] for the names they cover.
 */
static void add_extras(struct buffer *out, const struct viewer_data *data) {
    const struct graph *graph = data->graph;
    buffer_add_string(out, "\"extras\":[");
    for (size_t id = 0, count = 0; id < data->names.count; id++) {
        struct span name = names_get(&graph->profile.names, data->names.items[id]);
        struct span color = palette_map_find(&graph->palette_map, name);
        const struct frame_markup *markup = nameattr_find(&graph->nameattr, name);
        if (!color.size && !markup)
            continue;
        buffer_printf(out, "%s[%zu", count++ ? "," : "", id);
        const struct span texts[] = {color, markup ? markup->attributes : SPAN(""),
                                     markup ? markup->title : SPAN("")};
        for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
            buffer_add_char(out, ',');
            json_add_string(out, texts[i]);
        }
        buffer_add_char(out, ']');
    }
    buffer_add_char(out, ']');
}

static void add_description(struct buffer *out, const struct viewer_data *data) {
    const struct graph *graph = data->graph;
    const struct flame_settings *settings = graph->settings;
    const weight_t *totals = graph->profile.totals;
    buffer_add_char(out, '{');
    add_settings(out, settings);
    add_legend(out, graph);
    add_number(out, "vanished", (double)graph->vanished / (double)data->unit);
    add_text(out, "countName", graph->count_name);
    add_number(out, "differential", graph->differential);
    add_number(out, "unit", weight_to_double(data->unit));
    add_number(out, "after", (double)totals[AFTER] / (double)data->unit);
    add_number(out, "before",
               graph->differential ? (double)totals[BEFORE] / (double)data->unit : 0);
    add_number(out, "total", (double)settings->total / (double)data->unit);
    add_number(out, "samples",
               graph->differential ? 0 : header_samples(&graph->header, totals[AFTER]));
    add_number(out, "estimated", header_is_estimate(&graph->header, totals[AFTER]));
    add_number(out, "leftOut", (double)data->left_out);
    add_number(out, "names", (double)data->names.count);
    add_number(out, "branches", (double)data->branch_count);
    add_extras(out, data);
    buffer_add_string(out, "}\n");
}

static bool is_ascii(char c) {
    return !(c & 0x80);
}

/* A form that ends the one before is written as a `;`, which no name holds, and its length. */
static void add_labels(struct buffer *out, struct span name) {
    size_t before = out->size, before_end = before;
    for (int form = 0; form < LABEL_FORMS; form++) {
        size_t start = out->size;
        label_add_form(out, name, (enum label_form)form);
        struct span label = span_skip(buffer_span(out), start);
        if (form && span_all(label, is_ascii) &&
            span_ends(span_skip(span_head(buffer_span(out), before_end), before), label)) {
            out->size = start;
            buffer_add_char(out, ';');
            buffer_add_number(out, label.size);
        } else {
            before = start;
            before_end = out->size;
        }
        buffer_add_char(out, '\n');
    }
}

static void add_names(struct buffer *out, const struct viewer_data *data) {
    const struct graph *graph = data->graph;
    struct buffer colors = {0};
    for (size_t id = 0; id < data->names.count; id++) {
        struct span name = names_get(&graph->profile.names, data->names.items[id]);
        add_labels(out, tag_strip(name));
        varint_add(&colors, tag_of(name));
        varint_add(&colors, graph_name_color(graph, name, false));
        if (palette_shows_wakers(graph->settings->palette))
            varint_add(&colors, graph_name_color(graph, name, true));
    }
    buffer_add(out, buffer_span(&colors));
    buffer_deinit(&colors);
}

static void add_base64(struct buffer *out, struct span bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, count = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = bits << 8 | (unsigned char)bytes.data[i];
        for (count += 8; count >= 6; count -= 6)
            buffer_add_char(out, digits[bits >> (count - 6) & 63]);
    }
    if (count)
        buffer_add_char(out, digits[bits << (6 - count) & 63]);
}

/* Takes over BYTES. */
static void add_packed(struct buffer *out, struct buffer *bytes, int level) {
    struct buffer packed = {0};
    deflate_gzip(&packed, buffer_span(bytes), level);
    add_base64(out, buffer_span(&packed));
    buffer_deinit(&packed);
    buffer_deinit(bytes);
}

void viewer_data_add_names(struct buffer *out, const struct viewer_data *data) {
    struct buffer bytes = {0};
    add_description(&bytes, data);
    add_names(&bytes, data);
    add_packed(out, &bytes, 1);
}

static void add_weights(struct buffer *out, const struct viewer_data *data,
                        const weight_t weights[COLUMNS]) {
    for (int column = 0; column <= (data->graph->differential ? BEFORE : AFTER); column++)
        varint_add(out, weights[column] / data->unit);
}

void viewer_data_add_tree(struct buffer *out, const struct viewer_data *data) {
    static const weight_t none[COLUMNS];
    const struct tree *tree = &data->graph->tree;
    struct buffer bytes = {0};
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        uint32_t end = branch->from + data->lengths[i];
        if (end == branch->from)
            continue;
        varint_add(&bytes, branch->from);
        varint_add(&bytes, end - branch->from);
        add_weights(
            &bytes, data,
            (weight_t[]){tree_weight(tree, branch, AFTER), tree_weight(tree, branch, BEFORE)});
        add_weights(&bytes, data, end == branch->to ? branch->self : none);
        if (data->graph->settings->flamechart)
            add_weights(&bytes, data, tree->offsets[branch->first_row]);
        for (const uint32_t *frames = tree_frames(tree, branch), *at = frames + branch->from;
             at < frames + end; at++)
            varint_add(&bytes, data->ids[*at] - 1);
    }
    /* Varints shrink little, and packing them would be a tenth of the flame row of `make bench`. */
    add_packed(out, &bytes, 0);
}
