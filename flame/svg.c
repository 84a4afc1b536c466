#include "flame/svg.h"

#include <strings.h>

#include "flame/assets.h"
#include "flame/svg_frames.h"
#include "flame/xml.h"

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
    buffer_add_string(out, ", sans-serif\">\n");
    if (settings->notes)
        add_notes(out, settings->notes);
    buffer_printf(
        out,
        "<defs><linearGradient id=\"background\" x2=\"0\" y2=\"1\">"
        "<stop stop-color=\"#%06x\" offset=\"5%%\"/><stop stop-color=\"#%06x\" offset=\"95%%\"/>"
        "</linearGradient></defs>\n<style><![CDATA[\n%s]]></style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"url(#background)\"/>\n",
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

void svg_add_graph(struct buffer *out, struct graph *graph) {
    const struct flame_settings *settings = graph->settings;
    struct layout layout;
    layout_init(&layout, settings, graph);
    double heading = settings->font_size * 2, foot = layout.height - layout.bottom / 2 + 4;
    open_document(out, settings, &layout);
    add_text(out, "title", layout.width / 2, heading, settings->title);
    if (settings->subtitle)
        add_text(out, "subtitle", layout.width / 2, heading * 2, settings->subtitle);
    add_text(out, "unzoom", LAYOUT_MARGIN, heading, "");
    add_text(out, "search", layout.width - LAYOUT_MARGIN, heading, "");
    add_text(out, "details", LAYOUT_MARGIN, foot, "");
    add_text(out, "matched", layout.width - LAYOUT_MARGIN, foot, "");
    svg_add_frames(out, graph, &layout);
    buffer_printf(out, "<script data-letter=\"%g\" data-nametype=\"",
                  settings->font_size * settings->font_width);
    xml_add_text(out, span_of(settings->name_type));
    buffer_printf(out, "\"><![CDATA[\n%s]]></script>\n", viewer_script);
    close_document(out, settings);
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
