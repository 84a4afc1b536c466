#include "flame/svg/viewer_data.h"

#include <inttypes.h>
#include <stdlib.h>

#include "flame/model/curve_labels.h"
#include "flame/model/label.h"
#include "flame/model/values.h"
#include "flame/svg/color_data.h"
#include "lib/folded/header.h"
#include "lib/formats/base64.h"
#include "lib/formats/graph_data.h"
#include "lib/formats/varint.h"
#include "lib/frames/spelling.h"
#include "lib/io/deflate.h"
#include "lib/profile/timestamp.h"
#include "lib/report/json.h"
#include "lib/threads/pipeline.h"

enum { NAMES_A_PIECE = 2048 };

static void find_units(struct viewer_data *data) {
    const struct tree *tree = &data->graph->tree;
    weight_t *units = data->units;
    for (size_t column = 0; column < data->columns; column++)
        for (size_t stack = 1; stack <= tree->stacks->count; stack++)
            units[column] = weight_gcd(units[column], tree_offset(tree, column, stack));
    if (data->graph->profile.is_differential)
        units[AFTER] = units[BEFORE] = weight_gcd(units[AFTER], units[BEFORE]);
    /* A heap changes by whole numbers. */
    if (graph_has_curve(data->graph))
        units[MAIN_COLUMN] = WEIGHT_ONE;
    /* A value that is zero everywhere has no divisor. */
    for (size_t column = 0; column < data->columns; column++)
        units[column] = units[column] ? units[column] : WEIGHT_ONE;
}

void viewer_data_init(struct viewer_data *data, const struct graph *graph,
                      const struct viewer_options *options, const struct layout_options *layout,
                      const struct frame_style *style) {
    const struct tree *tree = &graph->tree;
    *data = (struct viewer_data){
        .graph = graph,
        .options = options,
        .layout = layout,
        .style = style,
        .columns = graph->profile.columns.count,
        .ids = xcalloc(frame_count(&graph->profile.frames), sizeof *data->ids)};
    detail_init(&data->detail, graph, options->detail);
    find_units(data);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        const uint32_t *frames = tree_frames(tree, branch);
        for (uint32_t at = branch->from, end = detail_end(&data->detail, tree, i); at < end; at++) {
            uint32_t name = frames[at - branch->from];
            if (data->ids[name])
                continue;
            *VECTOR_PUSH(data->names) = name;
            data->ids[name] = (uint32_t)data->names.count;
        }
    }
}

void viewer_data_set_timeline(struct viewer_data *data, const struct timeline *timeline) {
    data->timeline = timeline;
    data->units[MAIN_COLUMN] = weight_gcd(data->units[MAIN_COLUMN], timeline->unit);
}

void viewer_data_deinit(struct viewer_data *data) {
    detail_deinit(&data->detail);
    free(data->names.items);
    free(data->ids);
}

static void add_text(struct json_writer *json, const char *key, const char *text) {
    json_add_key(json, key);
    json_add_string(json, span_of(text ? text : ""));
}

static void add_number(struct json_writer *json, const char *key, double number) {
    json_add_key(json, key);
    json_add_number(json, number);
}

static const struct frame *embedded_frame(const struct viewer_data *data, size_t id) {
    return profile_frame(&data->graph->profile, data->names.items[id]);
}

static bool has_libraries_or_files(const struct viewer_data *data) {
    for (size_t id = 0; id < data->names.count; id++)
        if (embedded_frame(data, id)->library.size || embedded_frame(data, id)->file.size)
            return true;
    return false;
}

static void add_options(struct json_writer *json, const struct viewer_data *data) {
    const struct graph_options *graph = &data->graph->options;
    const struct color_options *colors = data->style->colors;
    add_text(json, "title", data->options->title);
    add_text(json, "subtitle", data->options->subtitle);
    add_text(json, "origin", data->options->origin);
    json_add_key(json, "doubts");
    json_add_string(json, data->options->doubts.size ? data->options->doubts : SPAN(""));
    add_text(json, "nameType", data->options->name_type);
    add_text(json, "sort", graph->sorts_by_total ? "weight" : "name");
    add_text(json, "diffBy", graph_diff_by_name((size_t)graph->diff_by));
    add_text(json, "diffWidth", graph_diff_width_name((size_t)graph->diff_width));
    add_number(json, "width", data->layout->width);
    add_number(json, "rowHeight", data->layout->frame_height);
    add_number(json, "minWidth", data->layout->min_width);
    add_number(json, "minWidthIsPercent", data->layout->min_width_is_percent);
    add_number(json, "factor", graph->factor);
    add_number(json, "inverted", data->layout->inverted);
    add_number(json, "chart", graph->flamechart);
    add_number(json, "reverse", graph->reverse);
    add_number(json, "negate", graph->negate);
    add_number(json, "showsWakers", palette_second_use(colors->palette) == SECOND_FOR_WAKERS);
    add_number(json, "showsWaits", palette_second_use(colors->palette) == SECOND_FOR_WAITS);
    add_number(json, "hasPlaces", has_libraries_or_files(data));
    add_number(json, "grew", palette_change_color(1, colors->colorblind));
    add_number(json, "shrank", palette_change_color(-1, colors->colorblind));
}

/* Adds [id, colour, attributes, title] for each name that palette.map or --nameattr covers. */
static void add_extras(struct json_writer *json, const struct viewer_data *data) {
    const struct frame_style *style = data->style;
    json_add_key(json, "extras");
    json_open_array(json);
    for (size_t id = 0; id < data->names.count; id++) {
        const struct frame *frame = embedded_frame(data, id);
        struct span color =
            style->palette_map ? palette_map_find(style->palette_map, frame->text) : SPAN("");
        const struct frame_markup *markup = nameattr_find(style->nameattr, frame);
        if (!color.size && !markup)
            continue;
        json_open_array(json);
        json_add_number(json, (double)id);
        json_add_string(json, color);
        json_add_string(json, markup ? markup->attributes : SPAN(""));
        json_add_string(json, markup ? markup->title : SPAN(""));
        json_close_array(json);
    }
    json_close_array(json);
}

/* As plain_frames.h leaves a kernel function that has a namesake. fold must not get that tag. */
static bool hides_tag(const struct frame *frame) {
    return frame->space == SPACE_KERNEL && frame->text.size == frame->name.size;
}

static void add_kernel_namesakes(struct json_writer *json, const struct viewer_data *data) {
    json_add_key(json, "inKernel");
    json_open_array(json);
    for (size_t id = 0; id < data->names.count; id++)
        if (hides_tag(embedded_frame(data, id)))
            json_add_number(json, (double)id);
    json_close_array(json);
}

/* The total of a differential's first side, and otherwise 0. */
static weight_t total_before(const struct profile *profile) {
    return profile->is_differential ? profile_total(profile, BEFORE) : 0;
}

static void add_totals(struct json_writer *json, const struct viewer_data *data) {
    const struct graph *graph = data->graph;
    weight_t total = profile_total(&graph->profile, MAIN_COLUMN), unit = data->units[MAIN_COLUMN];
    add_number(json, "vanished", (double)graph->vanished / (double)unit);
    add_text(json, "countName", graph->count_name ? graph->count_name : "");
    add_number(json, "differential", graph->profile.is_differential);
    add_number(json, "unit", weight_to_double(unit));
    add_number(json, "after", (double)total / (double)unit);
    add_number(json, "before", (double)total_before(&graph->profile) / (double)unit);
    add_number(json, "total", (double)graph->options.total / (double)unit);
    add_number(json, "samples",
               graph->profile.is_differential ? 0 : measure_samples(graph_measure(graph), total));
    add_number(json, "estimated", measure_is_estimate(graph_measure(graph), total));
    add_number(json, "leftOut", (double)data->detail.left_out);
    add_number(json, "names", (double)data->names.count);
    add_number(json, "frames", (double)data->detail.kept);
    add_number(json, "stacks", (double)graph->tree.stacks->count);
}

static void add_pairing(struct json_writer *json, const struct viewer_data *data) {
    const struct pairing *pairing = &data->graph->pairing;
    add_number(json, "beforeScale", pairing->scale);
    add_number(json, "noise", pairing->noise / weight_to_double(data->units[MAIN_COLUMN]));
    add_number(json, "drift", pairing->drift);
    json_add_key(json, "runs");
    json_open_array(json);
    for (size_t side = 0; side < SIDES; side++)
        json_add_number(json, pairing->runs[side]);
    json_close_array(json);
}

static void add_weight(struct json_writer *json, const char *key, weight_t weight) {
    struct buffer text = {0};
    weight_format(&text, weight);
    add_text(json, key, buffer_string(&text));
    buffer_deinit(&text);
}

/* What only fold reads. The origin stays out, as --title hides it. */
static void add_exact_facts(struct json_writer *json, const struct viewer_data *data,
                            size_t column) {
    const struct graph *graph = data->graph;
    struct buffer line = {0};
    header_format(&(struct header){.measure = *profile_measure(&graph->profile, column)}, &line);
    line.size--;
    add_text(json, "header", buffer_string(&line));
    add_weight(json, "exactUnit", data->units[column]);
    add_weight(json, "exactAfter", profile_total(&graph->profile, column));
    add_weight(json, "exactBefore", total_before(&graph->profile));
    buffer_deinit(&line);
}

static void add_value(struct json_writer *json, const struct viewer_data *data, size_t column) {
    const struct profile *profile = &data->graph->profile;
    const struct measure *measure = profile_measure(profile, column);
    weight_t total = profile_total(profile, column), unit = data->units[column];
    struct buffer name = {0};
    values_add_name(&name, profile, column);
    json_open_object(json);
    add_text(json, "valueName", buffer_string(&name));
    if (data->options->title_start) {
        char *title = xasprintf("%s: %s", data->options->title_start, buffer_string(&name));
        add_text(json, "title", title);
        free(title);
    }
    add_text(json, "countName", measure->unit);
    add_number(json, "unit", weight_to_double(unit));
    add_number(json, "after", (double)total / (double)unit);
    add_number(json, "samples", measure_samples(measure, total));
    add_number(json, "estimated", measure_is_estimate(measure, total));
    add_exact_facts(json, data, column);
    json_close_object(json);
    buffer_deinit(&name);
}

static void add_values(struct json_writer *json, const struct viewer_data *data) {
    json_add_key(json, "values");
    json_open_array(json);
    for (size_t column = 0; column < data->columns; column++)
        add_value(json, data, column);
    json_close_array(json);
}

static void add_timeline(struct json_writer *json, const struct timeline *timeline) {
    struct buffer caption = {0};
    timeline_describe(&caption, timeline);
    json_add_key(json, "timeline");
    json_open_object(json);
    add_number(json, "start", (double)timeline->start);
    add_number(json, "slice", (double)timeline->slice);
    add_number(json, "cells", timeline->cells);
    add_number(json, "rows", timeline->rows);
    add_text(json, "caption", buffer_string(&caption));
    json_close_object(json);
    buffer_deinit(&caption);
}

/* Adds [number, TEXT] to a list, and empties the text. */
static void add_pair(struct json_writer *json, double number, struct buffer *text) {
    json_open_array(json);
    json_add_number(json, number);
    json_add_string(json, buffer_span(text));
    json_close_array(json);
    text->size = 0;
}

static void add_curve_axes(struct json_writer *json, const struct graph *graph,
                           struct buffer *text) {
    enum { WEIGHT_PARTS = 5, TIME_PARTS = 14 };
    const struct curve *curve = &graph->curve;
    weight_t rise = curve_weight_step(graph, WEIGHT_PARTS);
    uint64_t step = curve_time_step(curve, TIME_PARTS);
    json_add_key(json, "levels");
    json_open_array(json);
    for (weight_t weight = 0; weight <= curve->points.items[curve->peak].total; weight += rise) {
        curve_add_amount(text, graph, weight);
        add_pair(json, weight_to_double(weight), text);
    }
    json_close_array(json);
    json_add_key(json, "ticks");
    json_open_array(json);
    for (uint64_t tick = 0; tick <= curve->span / step; tick++) {
        curve_add_tick(text, curve, tick * step);
        add_pair(json, (double)(tick * step) / SECOND, text);
    }
    json_close_array(json);
}

/* A point's time is text, as a link and --at need all of its digits. */
static void add_curve_points(struct json_writer *json, const struct graph *graph,
                             struct buffer *text) {
    json_add_key(json, "points");
    json_open_array(json);
    for (size_t i = 0; i < graph->curve.points.count; i++, text->size = 0) {
        const struct curve_point *point = &graph->curve.points.items[i];
        json_open_object(json);
        buffer_printf(text, "%" PRIu64 ".%09" PRIu64, point->time / SECOND, point->time % SECOND);
        add_text(json, "time", buffer_string(text));
        text->size = 0;
        curve_add_moment(text, graph, i);
        add_text(json, "words", buffer_string(text));
        add_number(json, "isPassing", point->is_passing);
        json_close_object(json);
    }
    json_close_array(json);
}

static void add_curve(struct json_writer *json, const struct graph *graph) {
    const struct curve *curve = &graph->curve;
    struct buffer text = {0};
    json_add_key(json, "timeline");
    json_open_object(json);
    add_number(json, "cells", (double)curve->points.count);
    add_number(json, "rows", 1);
    add_number(json, "slice", 0);
    add_number(json, "peak", (double)curve->peak);
    add_number(json, "shown", (double)curve->shown);
    add_number(json, "hasSnapshots", curve->has_snapshots);
    add_number(json, "isInSeconds", curve->clock == HEAP_SECONDS);
    add_curve_points(json, graph, &text);
    add_curve_axes(json, graph, &text);
    json_add_key(json, "bands");
    json_open_array(json);
    for (size_t band = 0; band < curve->band_count; band++) {
        curve_name_band(&text, graph, band);
        add_pair(json, coloring_of_band(band), &text);
    }
    json_close_array(json);
    curve_add_caption(&text, curve);
    add_text(json, "caption", buffer_string(&text));
    json_close_object(json);
    buffer_deinit(&text);
}

static void add_description(struct buffer *out, const struct viewer_data *data) {
    struct json_writer json;
    json_init(&json, out);
    json_open_object(&json);
    add_options(&json, data);
    color_data_add(
        &json, &(struct color_data){data->graph, data->style->colors, &data->detail, &data->names});
    add_totals(&json, data);
    add_pairing(&json, data);
    if (graph_has_several_values(data->graph)) {
        add_number(&json, "version", GRAPH_VERSION_OF_SEVERAL_VALUES);
        add_values(&json, data);
    } else {
        add_number(&json, "version", GRAPH_VERSION_OF_ONE_VALUE);
        add_exact_facts(&json, data, MAIN_COLUMN);
    }
    add_extras(&json, data);
    add_kernel_namesakes(&json, data);
    if (data->timeline)
        add_timeline(&json, data->timeline);
    if (graph_has_curve(data->graph))
        add_curve(&json, data->graph);
    json_close_object(&json);
    json_deinit(&json);
    buffer_add_char(out, '\n');
}

static bool is_ascii(char c) {
    return !(c & 0x80);
}

/* A label that is a suffix of the one before is written as `;`, which no name has, and a size. */
static void add_labels(struct buffer *out, struct span name, struct buffer *room) {
    struct span forms[LABEL_FORMS], written = name;
    label_find_forms(forms, name, room);
    for (int form = 0; form < LABEL_FORMS; form++) {
        if (form && span_ends(written, forms[form]) && span_all(forms[form], is_ascii)) {
            buffer_add_char(out, ';');
            buffer_add_number(out, forms[form].size);
        } else {
            buffer_add(out, written = forms[form]);
        }
        buffer_add_char(out, '\n');
    }
}

static void add_line(struct buffer *out, const char *start, const char *end) {
    buffer_add(out, span_between(start, end));
    buffer_add_char(out, '\n');
}

/* A stretch of the names. One before them all has the description as its lines. */
struct names_piece {
    struct buffer lines;
    struct buffer colors;
};

struct names_job {
    const struct viewer_data *data;
    bool has_parts;
    struct names_piece *pieces;
};

static struct names_piece write_names(const struct names_job *job, size_t first, size_t end) {
    struct names_piece piece = {0};
    struct buffer room = {0};
    struct color_options palette = *job->data->style->colors;
    palette.by_package = false;
    for (size_t id = first; id < end; id++) {
        const struct frame *frame = embedded_frame(job->data, id);
        add_labels(&piece.lines, frame->function, &room);
        /* Two more lines hold what stands before the function and after it. */
        if (job->has_parts) {
            add_line(&piece.lines, frame->name.data, frame->function.data);
            add_line(&piece.lines, span_end(frame->function), span_end(frame->name));
        }
        varint_add(&piece.colors, hides_tag(frame) ? 0 : spelling_tag_of(frame));
        varint_add(&piece.colors, coloring_of_frame(&palette, frame, false));
        if (palette_second_use(palette.palette))
            varint_add(&piece.colors, coloring_of_frame(&palette, frame, true));
    }
    buffer_deinit(&room);
    return piece;
}

static void write_piece(void *context, size_t piece, size_t end) {
    const struct names_job *job = context;
    (void)end;
    if (piece == 0)
        add_description(&job->pieces[0].lines, job->data);
    else
        job->pieces[piece] = write_names(job, (piece - 1) * NAMES_A_PIECE,
                                         MIN(piece * NAMES_A_PIECE, job->data->names.count));
}

void viewer_data_pack(struct buffer *out, struct span bytes) {
    struct buffer packed = {0};
    deflate_gzip(&packed, bytes, 1);
    base64_add(out, buffer_span(&packed));
    buffer_deinit(&packed);
}

void viewer_data_add_names(struct buffer *out, const struct viewer_data *data, unsigned workers) {
    size_t count = 1 + (data->names.count + NAMES_A_PIECE - 1) / NAMES_A_PIECE, size = 0;
    struct names_piece *pieces = xcalloc(count, sizeof *pieces);
    pipeline_for(count, 1, write_piece,
                 &(struct names_job){data, has_libraries_or_files(data), pieces}, workers);
    for (size_t i = 0; i < count; i++)
        size += pieces[i].lines.size + pieces[i].colors.size;
    struct buffer bytes = {0};
    buffer_reserve(&bytes, size);
    for (size_t i = 0; i < 2 * count; i++) {
        struct buffer *text = i < count ? &pieces[i].lines : &pieces[i - count].colors;
        buffer_add(&bytes, buffer_span(text));
        buffer_deinit(text);
    }
    viewer_data_pack(out, buffer_span(&bytes));
    buffer_deinit(&bytes);
    free(pieces);
}
