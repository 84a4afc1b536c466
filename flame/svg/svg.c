#include "flame/svg/svg.h"

#include <math.h>
#include <strings.h>

#include "flame/color/legend.h"
#include "flame/svg/assets.h"
#include "flame/svg/curve_picture.h"
#include "flame/svg/findings_data.h"
#include "flame/svg/heat_map.h"
#include "flame/svg/source_data.h"
#include "flame/svg/svg_frames.h"
#include "flame/svg/timeline_data.h"
#include "flame/svg/tree_data.h"
#include "flame/svg/xml.h"
#include "lib/base/utf8.h"
#include "lib/threads/pipeline.h"

static const double LINE_SPACING = 1.25;

/* A comment cannot hold `--`. */
static void add_notes(struct buffer *out, const char *notes) {
    buffer_add_string(out, "<!-- NOTES: ");
    struct span rest = span_of(notes);
    for (const char *dashes; (dashes = span_search(rest, SPAN("--")));) {
        xml_add_text(out, span_between(rest.data, dashes + 1));
        buffer_add_char(out, ' ');
        rest = span_between(dashes + 1, span_end(rest));
    }
    xml_add_text(out, rest);
    buffer_add_string(out, " -->\n");
}

static bool is_dark(color_t color) {
    return (color >> 16 & 0xFF) * 3 + (color >> 8 & 0xFF) * 6 + (color & 0xFF) < 1100;
}

/* How many letters fit between the margins. */
static double letters_across(const struct layout *layout) {
    return fmin((layout->width - 2 * LAYOUT_MARGIN) / (layout->font_size * layout->font_width),
                1e6);
}

/* Removes and returns the next line of the doubts, as it fits the picture. */
static struct span cut_doubt_line(struct span *rest, const struct layout *layout) {
    struct span after = *rest, line = span_cut(&after, '\n');
    struct span fits = utf8_head(line, (size_t)fmax(letters_across(layout), 20));
    const char *space = fits.size < line.size ? span_find_last(fits, ' ') : NULL;
    line = space ? span_between(line.data, space) : fits;
    *rest = span_skip(*rest, line.size + (space || line.data[line.size] == '\n'));
    return line;
}

/* The doubts stand under all that the layout has. */
static double whole_height(const struct svg_options *options, const struct layout *layout) {
    double height = layout->height + (options->viewer.doubts.size ? layout->font_size / 2 : 0);
    for (struct span rest = options->viewer.doubts; rest.size; cut_doubt_line(&rest, layout))
        height += layout->font_size * LINE_SPACING;
    return height;
}

static void add_doubts(struct buffer *out, struct span rest, const struct layout *layout) {
    for (unsigned row = 0; rest.size; row++) {
        buffer_printf(out, "<text class=\"doubt\" x=\"%d\" y=\"%.0f\">", LAYOUT_MARGIN,
                      layout->height + layout->font_size * (1 + row * LINE_SPACING));
        xml_add_text(out, cut_doubt_line(&rest, layout));
        buffer_add_string(out, "</text>\n");
    }
}

static void open_document(struct buffer *out, const struct svg_options *options,
                          const struct layout *layout) {
    double height = whole_height(options, layout);
    buffer_printf(out, "<?xml version=\"1.0\" encoding=\"%s\" standalone=\"no\"?>\n",
                  options->encoding ? options->encoding : "UTF-8");
    buffer_printf(
        out,
        "<svg version=\"1.1\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" "
        "xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" "
        "font-size=\"%g\" font-family=\"",
        layout->width, height, layout->width, height, layout->font_size);
    xml_add_text(out, span_of(options->font_type));
    /* Only the default backgrounds follow the system's dark mode. */
    buffer_printf(out, ", sans-serif\" class=\"flame%s\" style=\"--top:#%06x;--bottom:#%06x\">\n",
                  options->background_is_given ? is_dark(options->background.top) ? " dark" : ""
                                               : " auto",
                  options->background.top, options->background.bottom);
    if (options->notes)
        add_notes(out, options->notes);
    buffer_printf(
        out,
        "<defs><linearGradient id=\"background\" x2=\"0\" y2=\"1\">"
        "<stop stop-color=\"#%06x\" offset=\"5%%\"/><stop stop-color=\"#%06x\" offset=\"95%%\"/>"
        "</linearGradient></defs>\n<style><![CDATA[\n%s]]></style>\n"
        "<rect id=\"backdrop\" width=\"100%%\" height=\"100%%\" fill=\"url(#background)\"/>\n",
        options->background.top, options->background.bottom, viewer_style);
}

static void close_document(struct buffer *out, const struct svg_options *options) {
    buffer_add_string(out, "</svg>\n");
    if (options->encoding && strcasecmp(options->encoding, "UTF-8") != 0)
        xml_make_ascii(out, 0);
}

static void add_text(struct buffer *out, const char *id, double x, double y, const char *text) {
    buffer_printf(out, "<text id=\"%s\" x=\"%g\" y=\"%g\">", id, x, y);
    xml_add_text(out, span_of(text));
    buffer_add_string(out, "</text>\n");
}

/* How long a label may be, so that the legend fits. */
static size_t longest_label(const struct legend_entry *entries, size_t count,
                            const struct layout *layout) {
    enum { SHORTEST = 8, LONGEST = 60 };
    for (size_t most = LONGEST;; most--) {
        double letters = 0;
        for (size_t i = 0; i < count; i++)
            letters += 2.5 / layout->font_width + (double)MIN(entries[i].label.size, most);
        if (most == SHORTEST || letters <= letters_across(layout))
            return most;
    }
}

/* The legend starts at the left of the foot, and the note on vanished stacks ends at its right. */
static void add_foot(struct buffer *out, const struct color_options *colors,
                     const struct graph *graph, const struct layout *layout) {
    double size = layout->font_size, x = LAYOUT_MARGIN,
           y = layout->height - layout->bottom / 2 + size / 3;
    /* A long legend passes above the origin. */
    y -= colors->by_package ? size / 2 : 0;
    struct legend_entry entries[MOST_LEGEND_ENTRIES];
    buffer_add_string(out, "<g id=\"legend\">");
    size_t count = legend_of(colors, graph, entries);
    size_t most = colors->by_package ? longest_label(entries, count, layout) : SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        struct span label = entries[i].label;
        buffer_printf(out,
                      "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"#%06x\"/><text "
                      "x=\"%g\" y=\"%g\">",
                      x, y - size * 0.85, size, size, entries[i].color, x + size * 1.3, y);
        if (label.size > most) {
            buffer_add_string(out, "..");
            label = span_skip(label, utf8_head(label, label.size - most + 2).size);
        }
        xml_add_text(out, label);
        buffer_add_string(out, "</text>");
        x += size * (2.5 + layout->font_width * (double)MIN(entries[i].label.size, most));
    }
    buffer_add_string(out, "</g>\n");
    struct buffer note = {0};
    legend_add_vanished(&note, graph);
    if (note.size)
        add_text(out, "vanished", layout->width - LAYOUT_MARGIN, y, buffer_string(&note));
    buffer_deinit(&note);
}

static void add_headings(struct buffer *out, const struct svg_options *options,
                         const struct color_options *colors, const struct graph *graph,
                         const struct layout *layout) {
    add_text(out, "title", layout->width / 2, layout->font_size * 2, options->viewer.title);
    if (options->viewer.subtitle)
        add_text(out, "subtitle", layout->width / 2, layout->font_size * 4,
                 options->viewer.subtitle);
    add_foot(out, colors, graph, layout);
    add_doubts(out, options->viewer.doubts, layout);
    struct buffer origin = {0};
    buffer_add_string(&origin, options->viewer.origin);
    if (graph->options.reverse)
        buffer_printf(&origin, "%sreversed: the first row is what was running",
                      origin.size ? "; " : "");
    if (origin.size)
        add_text(out, "origin", layout->width - LAYOUT_MARGIN,
                 layout->height - layout->font_size / 3, buffer_string(&origin));
    buffer_deinit(&origin);
}

/* The parts of the document that threads write side by side. The slowest is started first. */
enum part {
    PART_NAMES,
    PART_FINDINGS,
    PART_TREE,
    PART_TIMELINE,
    PART_SOURCE,
    PART_FRAMES,
    PART_LANES, /* It is made with the frames, and after them, as it may thin the lanes out. */
    PARTS,
};

enum { ROOM_FOR_THE_REST = 256 << 10 }; /* The script, the style and the headings. */

struct parts {
    const struct graph *graph;
    const struct frame_style *style;
    const struct svg_chart *chart;
    struct layout *layout;
    struct viewer_data data;
    struct buffer texts[PARTS];
};

static bool opens_as_chart(const struct parts *parts) {
    return parts->chart && parts->chart->draw;
}

static void make_frames(struct parts *parts) {
    const struct svg_chart *chart = parts->chart;
    if (opens_as_chart(parts))
        chart->draw(chart->context, &parts->texts[PART_FRAMES], parts->layout);
    else
        svg_add_frames(&parts->texts[PART_FRAMES], parts->graph, parts->layout, parts->style);
    if (chart)
        chart->add_lanes(chart->context, &parts->texts[PART_LANES], &parts->data);
}

/* The names take longest, so they get the threads that the findings, tree and frames leave. */
static unsigned workers_for_names(const struct graph *graph) {
    enum { OTHER_PARTS = 3 };
    unsigned threads = pipeline_threads(graph->profile.workers);
    return MAX(threads, OTHER_PARTS + 1) - OTHER_PARTS;
}

static void make_part(void *context, size_t part, size_t end) {
    struct parts *parts = context;
    (void)end;
    if (part == PART_NAMES)
        viewer_data_add_names(&parts->texts[part], &parts->data, workers_for_names(parts->graph));
    else if (part == PART_TREE)
        tree_data_add(&parts->texts[part], &parts->data);
    else if (part == PART_FINDINGS)
        findings_data_add(&parts->texts[part], &parts->data);
    else if (part == PART_SOURCE)
        source_data_add(&parts->texts[part], &parts->data);
    else if (part == PART_FRAMES)
        make_frames(parts);
    else if (graph_has_curve(parts->graph))
        timeline_data_add_curve(&parts->texts[part], &parts->data);
    else if (parts->data.timeline)
        timeline_data_add(&parts->texts[part], &parts->data);
}

static void add_data(struct buffer *out, const char *name, const struct buffer *text) {
    buffer_printf(out, " data-%s=\"", name);
    buffer_add(out, buffer_span(text));
    buffer_add_char(out, '"');
}

static void add_script(struct buffer *out, const struct parts *parts) {
    bool has_timeline = parts->graph->options.timeline;
    buffer_add_string(out, opens_as_chart(parts) ? "<script data-view=\"chart\"" : "<script");
    add_data(out, "names", &parts->texts[PART_NAMES]);
    add_data(out, "tree", &parts->texts[PART_TREE]);
    if (has_timeline)
        add_data(out, "timeline", &parts->texts[PART_TIMELINE]);
    if (parts->chart)
        add_data(out, "lanes", &parts->texts[PART_LANES]);
    if (parts->texts[PART_FINDINGS].size)
        add_data(out, "findings", &parts->texts[PART_FINDINGS]);
    if (parts->texts[PART_SOURCE].size)
        add_data(out, "source", &parts->texts[PART_SOURCE]);
    buffer_printf(out, "><![CDATA[\n%s]]></script>\n",
                  graph_has_curve(parts->graph) ? curve_script
                  : has_timeline                ? timeline_script
                                                : viewer_script);
}

void svg_add_graph(struct buffer *out, const struct svg_options *options, const struct graph *graph,
                   const struct frame_style *style, const struct svg_chart *chart) {
    struct layout layout;
    layout_init(&layout, &options->layout, graph);
    struct parts parts = {.graph = graph, .style = style, .chart = chart, .layout = &layout};
    viewer_data_init(&parts.data, graph, &options->viewer, &options->layout, style);
    struct timeline timeline = {0};
    if (graph_has_curve(graph)) {
        curve_picture_make_room(&layout, graph);
    } else if (graph->options.timeline) {
        timeline_init(&timeline, graph, HEAT_MAP_ROOM);
        heat_map_make_room(&layout, &timeline);
        viewer_data_set_timeline(&parts.data, &timeline);
    }
    /* With --cp the frames add to the palette map, which the viewer data reads. */
    if (style->palette_map)
        make_part(&parts, PART_FRAMES, PARTS);
    pipeline_for(style->palette_map ? PART_FRAMES : PART_LANES, 1, make_part, &parts,
                 graph->profile.workers);
    viewer_data_deinit(&parts.data);

    /* Growing by steps would hold two copies of the largest part at once. */
    size_t size = ROOM_FOR_THE_REST;
    for (size_t part = 0; part < PARTS; part++)
        size += parts.texts[part].size;
    buffer_reserve(out, size);
    open_document(out, options, &layout);
    if (graph->options.timeline)
        buffer_printf(out, "<style><![CDATA[\n%s]]></style>\n", time_style);
    /* The script comes first, so that it can take the picture out before a browser works on it. */
    buffer_add_string(out, "<g id=\"picture\">");
    add_script(out, &parts);
    add_headings(out, options, style->colors, graph, &layout);
    if (graph_has_curve(graph))
        curve_picture_add(out, graph, &layout);
    else if (graph->options.timeline && !opens_as_chart(&parts))
        heat_map_add(out, &timeline, &layout, style->colors);
    buffer_add(out, buffer_span(&parts.texts[PART_FRAMES]));
    buffer_add_string(out, "</g>\n");
    close_document(out, options);
    timeline_deinit(&timeline);
    for (int part = 0; part < PARTS; part++)
        buffer_deinit(&parts.texts[part]);
}

void svg_add_failure(struct buffer *out, const struct svg_options *options, const char *message) {
    struct layout layout;
    layout_init(&layout, &options->layout, NULL);
    open_document(out, options, &layout);
    add_text(out, "title", layout.width / 2, layout.font_size * 2,
             "ERROR: No valid input for a flame graph");
    add_text(out, "details", LAYOUT_MARGIN, layout.font_size * 4, message);
    close_document(out, options);
}
