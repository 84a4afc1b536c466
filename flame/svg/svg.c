#include "flame/svg/svg.h"

#include <strings.h>

#include "flame/color/legend.h"
#include "flame/svg/assets.h"
#include "flame/svg/svg_frames.h"
#include "flame/svg/viewer_data.h"
#include "flame/svg/xml.h"
#include "lib/base/pipeline.h"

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

static void open_document(struct buffer *out, const struct flame_settings *settings,
                          const struct layout *layout) {
    buffer_printf(out, "<?xml version=\"1.0\" encoding=\"%s\" standalone=\"no\"?>\n",
                  settings->encoding ? settings->encoding : "UTF-8");
    buffer_printf(
        out,
        "<svg version=\"1.1\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" "
        "xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" "
        "font-size=\"%g\" font-family=\"",
        layout->width, layout->height, layout->width, layout->height, settings->font_size);
    xml_add_text(out, span_of(settings->font_type));
    /* Only the default backgrounds follow the system's dark mode. */
    buffer_printf(out, ", sans-serif\" class=\"flame%s\" style=\"--top:#%06x;--bottom:#%06x\">\n",
                  settings->background_text ? is_dark(settings->background.top) ? " dark" : ""
                                            : " auto",
                  settings->background.top, settings->background.bottom);
    if (settings->notes)
        add_notes(out, settings->notes);
    buffer_printf(
        out,
        "<defs><linearGradient id=\"background\" x2=\"0\" y2=\"1\">"
        "<stop stop-color=\"#%06x\" offset=\"5%%\"/><stop stop-color=\"#%06x\" offset=\"95%%\"/>"
        "</linearGradient></defs>\n<style><![CDATA[\n%s]]></style>\n"
        "<rect id=\"backdrop\" width=\"100%%\" height=\"100%%\" fill=\"url(#background)\"/>\n",
        settings->background.top, settings->background.bottom, viewer_style);
}

static void close_document(struct buffer *out, const struct flame_settings *settings) {
    buffer_add_string(out, "</svg>\n");
    if (settings->encoding && strcasecmp(settings->encoding, "UTF-8") != 0)
        xml_make_ascii(out, 0);
}

static void add_text(struct buffer *out, const char *id, double x, double y, const char *text) {
    buffer_printf(out, "<text id=\"%s\" x=\"%g\" y=\"%g\">", id, x, y);
    xml_add_text(out, span_of(text));
    buffer_add_string(out, "</text>\n");
}

/* The legend starts at the left of the foot, and the note on vanished stacks ends at its right. */
static void add_foot(struct buffer *out, const struct graph *graph, const struct layout *layout) {
    const struct flame_settings *settings = graph->settings;
    double size = settings->font_size, x = LAYOUT_MARGIN,
           y = layout->height - layout->bottom / 2 + size / 3;
    struct legend_entry entries[MOST_LEGEND_ENTRIES];
    buffer_add_string(out, "<g id=\"legend\">");
    for (size_t i = 0, count = legend_of(graph, entries); i < count; i++) {
        buffer_printf(out,
                      "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"#%06x\"/><text "
                      "x=\"%g\" y=\"%g\">%s</text>",
                      x, y - size * 0.85, size, size, entries[i].color, x + size * 1.3, y,
                      entries[i].label);
        x += size * (2.5 + settings->font_width * (double)strlen(entries[i].label));
    }
    buffer_add_string(out, "</g>\n");
    struct buffer note = {0};
    legend_add_vanished(&note, graph);
    if (note.size)
        add_text(out, "vanished", layout->width - LAYOUT_MARGIN, y, buffer_string(&note));
    buffer_deinit(&note);
}

/* In the order in which threads start on them, the longest first. */
enum part { PART_NAMES, PART_TREE, PART_FRAMES, PARTS };

struct parts {
    struct graph *graph;
    const struct layout *layout;
    struct viewer_data data;
    struct buffer texts[PARTS];
};

static void make_part(void *context, size_t part, size_t end) {
    struct parts *parts = context;
    (void)end;
    if (part == PART_NAMES)
        viewer_data_add_names(&parts->texts[part], &parts->data);
    else if (part == PART_TREE)
        viewer_data_add_tree(&parts->texts[part], &parts->data);
    else
        svg_add_frames(&parts->texts[part], parts->graph, parts->layout);
}

void svg_add_graph(struct buffer *out, struct graph *graph) {
    const struct flame_settings *settings = graph->settings;
    struct layout layout;
    layout_init(&layout, settings, graph);
    struct parts parts = {.graph = graph, .layout = &layout};
    viewer_data_init(&parts.data, graph);
    /* With --cp the frames add to the palette map, which the viewer data reads. */
    if (settings->consistent_palette)
        make_part(&parts, PART_FRAMES, PARTS);
    pipeline_for(settings->consistent_palette ? PART_FRAMES : PARTS, 1, make_part, &parts,
                 settings->parallelism.workers);

    open_document(out, settings, &layout);
    /* The script comes first, so that it can take the picture out before a browser works on it. */
    buffer_printf(
        out,
        "<g id=\"picture\"><script data-names=\"%s\" data-tree=\"%s\"><![CDATA[\n%s]]></script>\n",
        buffer_string(&parts.texts[PART_NAMES]), buffer_string(&parts.texts[PART_TREE]),
        viewer_script);
    add_text(out, "title", layout.width / 2, settings->font_size * 2, settings->title);
    if (settings->subtitle)
        add_text(out, "subtitle", layout.width / 2, settings->font_size * 4, settings->subtitle);
    add_foot(out, graph, &layout);
    buffer_add(out, buffer_span(&parts.texts[PART_FRAMES]));
    buffer_add_string(out, "</g>\n");
    close_document(out, settings);
    viewer_data_deinit(&parts.data);
    for (int part = 0; part < PARTS; part++)
        buffer_deinit(&parts.texts[part]);
}

void svg_add_failure(struct buffer *out, const struct flame_settings *settings,
                     const char *message) {
    struct layout layout;
    layout_init(&layout, settings, NULL);
    open_document(out, settings, &layout);
    add_text(out, "title", layout.width / 2, settings->font_size * 2,
             "ERROR: No valid input for a flame graph");
    add_text(out, "details", LAYOUT_MARGIN, settings->font_size * 4, message);
    close_document(out, settings);
}
