#include "lib/profile/frame_facts.h"

static void add_field(struct buffer *out, struct span text) {
    while (text.size) {
        buffer_add(out, span_cut(&text, '\n'));
        buffer_add_string(out, text.size ? " " : "");
    }
    buffer_add_char(out, '\n');
}

void frame_facts_add(struct buffer *out, const struct frame_facts *facts) {
    add_field(out, facts->library);
    add_field(out, facts->module);
    add_field(out, facts->file);
    buffer_add_number(out, facts->line);
    buffer_add_char(out, '\n');
}

bool frame_facts_cut(struct span *name, struct frame_facts *facts) {
    if (!span_find(*name, '\n'))
        return false;
    facts->library = span_cut(name, '\n');
    facts->module = span_cut(name, '\n');
    facts->file = span_cut(name, '\n');
    uint64_t line = 0;
    span_to_decimal(span_cut(name, '\n'), &line);
    facts->line = (uint32_t)line;
    return true;
}

struct span frame_facts_strip(struct span name) {
    enum { FIELDS = 4 };
    struct span rest = name;
    for (int field = 0; field < FIELDS; field++) {
        if (!span_find(rest, '\n'))
            return name;
        span_cut(&rest, '\n');
    }
    return rest;
}

struct span frame_facts_copy(struct buffer *out, struct span name) {
    struct span rest = frame_facts_strip(name);
    buffer_add(out, span_between(name.data, rest.data));
    return rest;
}
