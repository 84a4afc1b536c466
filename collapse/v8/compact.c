#include "collapse/v8/compact.h"

#include "collapse/v8/document.h"
#include "lib/profile/timestamp.h"

/* Any number this long fits 32 bits. */
enum { MOST_DIGITS = 9 };

/* Each function here removes what it has read from TEXT. After a failure, TEXT is of no use. */
static inline bool eat_number(struct span *text, uint32_t *number) {
    size_t size = 0, most = MIN(text->size, MOST_DIGITS);
    uint32_t value = 0;
    for (; size < most && is_digit(text->data[size]); size++)
        value = value * 10 + (uint32_t)(text->data[size] - '0');
    if (!size || (size > 1 && text->data[0] == '0'))
        return false;
    *number = value;
    *text = span_skip(*text, size);
    return true;
}

/* With the size of WORD known to the compiler, the comparison needs no call. */
static inline bool eat(struct span *text, struct span word) {
    if (text->size < word.size || memcmp(text->data, word.data, word.size) != 0)
        return false;
    *text = span_skip(*text, word.size);
    return true;
}

/* YAJL would not notice a comma before the end of the array, as it has not seen that comma. */
static inline bool eat_comma(struct span *text) {
    return eat(text, SPAN(",")) && text->size &&
           (is_digit(text->data[0]) || text->data[0] == '-' || text->data[0] == '{');
}

static bool eat_call_frame(struct v8_document *document, struct span *text, uint32_t *function) {
    const char *brace = span_find(*text, '}');
    if (!brace)
        return false;
    struct span object = span_between(text->data, brace + 1);
    uint32_t id = names_intern(&document->call_frames, object);
    if (id == document->call_frame_functions.count)
        *VECTOR_PUSH(document->call_frame_functions) =
            v8_document_read_call_frame(document, object);
    *function = document->call_frame_functions.items[id];
    *text = span_skip(*text, object.size);
    return *function != NO_ID;
}

static bool eat_children(struct v8_document *document, struct span *text) {
    struct v8_link link = {.node = (uint32_t)document->nodes.count};
    do {
        if (!eat_number(text, &link.id))
            return false;
        *VECTOR_PUSH(document->children) = link;
    } while (eat(text, SPAN(",")));
    return eat(text, SPAN("]"));
}

static bool eat_lines(struct v8_document *document, struct span *text) {
    struct v8_line line = {.node = (uint32_t)document->nodes.count};
    do {
        if (!eat(text, SPAN("{\"line\":")) || !eat_number(text, &line.line) ||
            !eat(text, SPAN(",\"ticks\":")) || !eat_number(text, &line.ticks) ||
            !eat(text, SPAN("}")))
            return false;
        if (document->keeps_lines)
            *VECTOR_PUSH(document->lines) = line;
    } while (eat(text, SPAN(",")));
    return eat(text, SPAN("]"));
}

static bool eat_node(struct v8_document *document, struct span *text) {
    size_t children = document->children.count, lines = document->lines.count;
    struct v8_node node;
    uint32_t hits;
    if (eat(text, SPAN("{\"id\":")) && eat_number(text, &node.id) &&
        eat(text, SPAN(",\"callFrame\":")) && eat_call_frame(document, text, &node.function) &&
        eat(text, SPAN(",\"hitCount\":")) && eat_number(text, &hits) &&
        (!eat(text, SPAN(",\"children\":[")) || eat_children(document, text)) &&
        (!eat(text, SPAN(",\"positionTicks\":[")) || eat_lines(document, text)) &&
        eat(text, SPAN("}")) && eat_comma(text)) {
        node.own = hits;
        v8_document_add_node(document, node, NO_ID);
        return true;
    }
    document->children.count = children;
    document->lines.count = lines;
    return false;
}

static bool eat_sample(struct v8_document *document, struct span *text) {
    uint32_t id;
    if (!eat_number(text, &id) || !eat_comma(text))
        return false;
    *VECTOR_PUSH(document->samples) = id;
    return true;
}

static bool eat_delta(struct v8_document *document, struct span *text) {
    int64_t unit = eat(text, SPAN("-")) ? -MICROSECOND : MICROSECOND;
    uint32_t delta;
    if (!eat_number(text, &delta) || !eat_comma(text))
        return false;
    *VECTOR_PUSH(document->times) = delta * unit;
    return true;
}

size_t v8_compact_take_items(void *document, int role, struct span text) {
    struct span rest = text;
    size_t taken = 0;
    while (role == V8_NODES     ? eat_node(document, &rest)
           : role == V8_SAMPLES ? eat_sample(document, &rest)
                                : role == V8_DELTAS && eat_delta(document, &rest))
        taken = text.size - rest.size;
    return taken;
}
