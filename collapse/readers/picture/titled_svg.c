#include "collapse/readers/picture/titled_svg.h"

#include <inttypes.h>

#include "collapse/readers/picture/boxes.h"
#include "lib/formats/xml_reader.h"

/* inferno rounds an edge and a width apart, each to 0.0001%. */
enum { PERCENT_SLACK = WEIGHT_ONE / 10000 };

/* flamegraph.pl rounds edges to 0.1 pixels, but labels to 0.01, and writes even the empty ones. */
enum { EDGE_GRAIN = WEIGHT_ONE / 10, LABEL_GRAIN = WEIGHT_ONE / 100 };

struct reader {
    struct picture picture;
    struct buffer title; /* That of the next rectangle. */
    struct buffer digits;
    bool in_title;
    bool awaits_label;
    bool has_fine_label;
    size_t labels;
    uint64_t unreadable;
    bool has_root;
    weight_t root_row;
};

bool titled_svg_recognise(struct span start, bool whole) {
    (void)whole;
    const char *svg = span_search(start, SPAN("<svg "));
    if (!svg || !span_starts(span_trim_start(start), SPAN("<")) ||
        span_search(span_between(start.data, svg), SPAN("<html")))
        return false;
    struct span rest = span_between(svg, span_end(start));
    struct span tag = span_cut(&rest, '>');
    /* A site that hosts a graph may strip its script and handlers. */
    return span_search(tag, SPAN(" onload=\"init(evt)\"")) ||
           span_search(tag, SPAN(" xmlns:fg=")) || span_search(rest, SPAN("<g class=\"func_g\"")) ||
           span_search(rest, SPAN("Flame graph stack visualization. See "));
}

/* `main (1,234 samples, 5.67%)`, or in a differential `main (1,234 samples, 5.67%; +0.12%)` */
struct title {
    struct span name, unit, share;
    weight_t count;
    bool has_change;
};

static bool parse_count(struct reader *reader, struct span text, weight_t *count) {
    reader->digits.size = 0;
    while (text.size)
        buffer_add(&reader->digits, span_cut(&text, ','));
    return weight_parse(buffer_span(&reader->digits), count) != WEIGHT_INVALID;
}

static bool parse_title(struct reader *reader, struct span text, struct title *title) {
    const char *comma = span_find_last(text, ',');
    if (!comma || !span_eat_end(&text, SPAN("%)")))
        return false;
    struct span shares = span_between(comma + 1, span_end(text));
    title->share = span_trim(span_cut(&shares, ';'));
    title->has_change = shares.size;
    for (size_t at = (size_t)(comma - text.data); at-- > 1;) {
        if (text.data[at - 1] != ' ' || text.data[at] != '(' || !is_digit(text.data[at + 1]))
            continue;
        title->name = span_head(text, at - 1);
        title->unit = span_between(text.data + at + 1, comma);
        return parse_count(reader, span_cut(&title->unit, ' '), &title->count) &&
               !span_find(title->unit, ',');
    }
    return false;
}

static bool parse_length(struct reader *reader, struct span text, weight_t *length) {
    if (span_eat_end(&text, SPAN("%")))
        reader->picture.slack = PERCENT_SLACK;
    return text.size && weight_parse(text, length) != WEIGHT_INVALID && *length <= WEIGHT_MAX;
}

/* inferno gives the edges in counts too, which are exact. */
static bool parse_place(struct reader *reader, const struct xml_tag *tag, struct box *box) {
    bool is_exact = xml_attribute(tag, SPAN("fg:x")).data;
    weight_t width;
    if (!parse_length(reader, xml_attribute(tag, SPAN("y")), &box->row) ||
        !parse_length(reader, xml_attribute(tag, is_exact ? SPAN("fg:x") : SPAN("x")),
                      &box->left) ||
        !parse_length(reader, xml_attribute(tag, is_exact ? SPAN("fg:w") : SPAN("width")), &width))
        return false;
    box->right = box->left + width;
    return true;
}

/*
 * A function may be called `all` too, but its share has decimals. async-profiler's root has them
 * as well, and comes first.
 */
static void look_for_root(struct reader *reader, const struct title *title, weight_t row) {
    bool is_certain = span_equal(title->share, SPAN("100"));
    if (!(span_equal(title->name, SPAN("all")) || span_equal(title->name, SPAN("all samples"))) ||
        (!is_certain && reader->picture.boxes.count))
        return;
    reader->has_root = true;
    reader->root_row = row;
    /* These tools say "samples" of any count, unless they are told another word. */
    if (!span_equal(title->unit, SPAN("samples")))
        picture_set_unit(&reader->picture, title->unit);
}

static struct error *add_box(struct reader *reader, const struct xml_tag *tag) {
    struct box box = {.name = NO_ID};
    struct title title;
    if (!parse_place(reader, tag, &box))
        return error_create("a frame has no position; give the graph as its tool wrote it");
    if (parse_title(reader, buffer_span(&reader->title), &title)) {
        box.name = names_intern(&reader->picture.names, title.name);
        box.count = title.count;
        reader->picture.is_differential |= title.has_change;
        look_for_root(reader, &title, box.row);
    } else {
        reader->unreadable++;
    }
    reader->awaits_label = true;
    return picture_add(&reader->picture, box);
}

static void add_label(struct reader *reader, const struct xml_tag *tag) {
    struct box *box = &VECTOR_LAST(reader->picture.boxes);
    struct span x = xml_attribute(tag, SPAN("x"));
    if (span_last(x) == '%' || !parse_length(reader, x, &box->label))
        return;
    reader->labels++;
    reader->has_fine_label |= box->label % EDGE_GRAIN != 0;
}

static struct error *open_element(void *context, const struct xml_tag *tag) {
    struct reader *reader = context;
    if (reader->awaits_label && span_equal(tag->name, SPAN("text")))
        add_label(reader, tag);
    reader->awaits_label = false;
    /* The oldest graphs have a title only in a handler, of the rectangle or of its group. */
    struct span handler = xml_attribute(tag, SPAN("onmouseover"));
    bool is_box = span_equal(tag->name, SPAN("rect")),
         has_title = span_eat(&handler, SPAN("s('")) && span_eat_end(&handler, SPAN("')"));
    if (has_title || !is_box)
        reader->title.size = 0;
    if (has_title)
        buffer_add(&reader->title, handler);
    reader->in_title = span_equal(tag->name, SPAN("title"));
    return is_box && reader->title.size ? add_box(reader, tag) : NULL;
}

static struct error *close_element(void *context, struct span text) {
    struct reader *reader = context;
    reader->title.size = 0;
    if (reader->in_title)
        buffer_add(&reader->title, text);
    reader->in_title = false;
    return NULL;
}

static struct error *read_graph(struct reader *reader, struct input *input,
                                struct collector *collector) {
    struct picture *picture = &reader->picture;
    struct xml_stop stop;
    TRY(xml_read(input, &(struct xml_format){.open = open_element, .close = close_element}, reader,
                 &stop));
    /* The boxes come in any order, so a part of them gives no true weights. */
    if (stop.cause)
        return error_create("line %" PRIu64
                            ": the graph's XML is damaged: %s; save or copy it again",
                            stop.line, stop.cause);
    if (picture->boxes.count &&
        (!reader->has_root || reader->unreadable * 2 > picture->boxes.count))
        return error_create(
            "the graph's titles are not as flamegraph.pl writes them, with `all` at "
            "the root; give fold the profile that it was drawn from");
    if (reader->unreadable)
        messages_warn(input->messages,
                      "%s: left out %" PRIu64
                      " frame%s with no count in the title, and all on top; "
                      "the weight stays with the caller",
                      input->name, reader->unreadable, plural(reader->unreadable));
    if (reader->has_fine_label && reader->labels == picture->boxes.count)
        picture->grain = LABEL_GRAIN;
    for (size_t at = 0; at < picture->boxes.count; at++) {
        struct box *box = &picture->boxes.items[at];
        picture->hangs |= box->row > reader->root_row;
        box->row = weight_abs(box->row - reader->root_row);
    }
    return picture_collect(picture, input, collector);
}

struct error *titled_svg_read(struct input *input, struct collector *collector) {
    struct reader reader = {0};
    struct error *error = read_graph(&reader, input, collector);
    picture_deinit(&reader.picture);
    buffer_deinit(&reader.title);
    buffer_deinit(&reader.digits);
    return error;
}
