#include "flame/svg/nameattr.h"

#include <stdlib.h>

#include "flame/svg/xml.h"
#include "lib/frames/spelling.h"
#include "lib/io/chunks.h"
#include "lib/io/side_file.h"

void nameattr_deinit(struct nameattr *nameattr) {
    names_deinit(&nameattr->names);
    free(nameattr->markup.items);
    arena_deinit(&nameattr->text);
}

/* The last value for KEY among the tab-separated FIELDS. */
static struct span value_of(struct span fields, const char *key) {
    struct span found = span_head(fields, 0);
    while (fields.size) {
        struct span value = span_cut(&fields, '\t');
        if (span_equal(span_cut(&value, '='), span_of(key)))
            found = value;
    }
    return found;
}

/* The attributes of one element. XML allows each name once, so the first stays. */
struct element {
    struct names seen;
    struct buffer text;
};

static void add_attribute(struct element *element, struct span name, struct span value) {
    if (!value.size || names_find(&element->seen, name) != NO_ID)
        return;
    names_intern(&element->seen, name);
    buffer_printf(&element->text, " %.*s=\"", SPAN_ARGS(name));
    xml_add_escaped(&element->text, value);
    buffer_add_char(&element->text, '"');
}

static bool is_in_attribute_name(char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
}

static bool is_attribute_name(struct span name) {
    if (!span_eat(&name, SPAN("xlink:")))
        span_eat(&name, SPAN("xml:"));
    return span_all(name, is_in_attribute_name) && is_letter(name.data[0]) &&
           !span_equal(name, SPAN("xmlns"));
}

/* EXTRA is `name="value" name='value'`. */
static struct error *add_extra(struct element *element, struct span extra) {
    for (extra = span_trim(extra); extra.size; extra = span_trim_start(extra)) {
        struct span name = span_trim_end(span_cut(&extra, '='));
        extra = span_trim(extra);
        char quote = (char)(extra.size ? extra.data[0] : '\0');
        if (!is_attribute_name(name) || (quote != '"' && quote != '\'') ||
            !span_find(span_skip(extra, 1), quote))
            return error_create("g_extra and a_extra take attributes of the form name=\"value\"");
        extra = span_skip(extra, 1);
        add_attribute(element, name, span_cut(&extra, quote));
    }
    return NULL;
}

static struct error *add_attributes(struct element *element, struct span fields) {
    add_attribute(element, SPAN("id"), value_of(fields, "id"));
    add_attribute(element, SPAN("class"), value_of(fields, "class"));
    if (value_of(fields, "href").size) {
        add_attribute(element, SPAN("xlink:href"), value_of(fields, "href"));
        add_attribute(element, SPAN("target"), value_of(fields, "target"));
        TRY(add_extra(element, value_of(fields, "a_extra")));
        /* Otherwise a link in an embedded graph opens inside the graph's box. */
        add_attribute(element, SPAN("target"), SPAN("_top"));
    }
    return add_extra(element, value_of(fields, "g_extra"));
}

static struct span take(struct nameattr *nameattr, struct buffer *text) {
    struct span kept = {arena_copy(&nameattr->text, text->data, text->size), text->size};
    text->size = 0;
    return kept;
}

static struct error *add_line(struct nameattr *nameattr, struct span line) {
    if (!span_find(line, '\t'))
        return error_create("expected a name, a tab, and key=value");
    uint32_t id = names_intern(&nameattr->names, span_cut(&line, '\t'));
    if (id == nameattr->markup.count)
        VECTOR_PUSH(nameattr->markup);
    struct frame_markup *markup = &nameattr->markup.items[id];
    struct element element = {0};
    struct error *error = add_attributes(&element, line);
    markup->attributes = take(nameattr, &element.text);
    xml_add_escaped(&element.text, value_of(line, "title"));
    markup->title = take(nameattr, &element.text);
    markup->is_link = value_of(line, "href").size > 0;
    names_deinit(&element.seen);
    buffer_deinit(&element.text);
    return error;
}

struct error *nameattr_load(struct nameattr *nameattr, const char *path,
                            struct messages *messages) {
    struct buffer text = {0};
    struct error *error = side_file_read(&text, path, messages);
    uint64_t number = 1;
    for (struct span rest = buffer_span(&text); !error && rest.size; number++) {
        struct span line = span_cut(&rest, '\n');
        span_eat_end(&line, SPAN("\r"));
        if (span_trim(line).size)
            error = error_prefix(error_at_line(add_line(nameattr, line), number), path);
    }
    buffer_deinit(&text);
    return error;
}

static uint32_t find_tagged_function(const struct nameattr *nameattr, const struct frame *frame) {
    struct buffer text = {0};
    buffer_add(&text, frame->function);
    spelling_add_tag(&text, spelling_tag_of(frame));
    uint32_t id = names_find(&nameattr->names, buffer_span(&text));
    buffer_deinit(&text);
    return id;
}

const struct frame_markup *nameattr_find(const struct nameattr *nameattr,
                                         const struct frame *frame) {
    if (!nameattr->markup.count)
        return NULL;
    const struct span forms[] = {frame->text, frame->name, frame->untiered, frame->function,
                                 frame->bare};
    uint32_t id = NO_ID;
    for (size_t i = 0; i < ARRAY_SIZE(forms) && id == NO_ID; i++)
        id = names_find(&nameattr->names, forms[i]);
    if (id == NO_ID && frame_is_tagged(frame))
        id = find_tagged_function(nameattr, frame);
    return id == NO_ID ? NULL : &nameattr->markup.items[id];
}
