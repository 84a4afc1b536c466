#include "collapse/readers/dumps/goroutine_line.h"

bool goroutine_line_parse_heading(struct span line, struct goroutine_heading *heading) {
    if (!span_eat(&line, SPAN("goroutine ")) || !span_eat_end(&line, SPAN(":")) ||
        !span_to_decimal(span_cut(&line, ' '), &heading->id))
        return false;
    span_cut(&line, '[');
    if (!span_find(line, ']'))
        return false;
    struct span state = span_cut(&line, '{');
    span_eat_end(&state, SPAN(" labels:"));
    state = span_cut(&state, ']');
    heading->state = span_cut(&state, ',');
    heading->labels = line;
    return heading->state.size > 0;
}

/* Escapes of other than a quote and a backslash stay as they are. */
static bool cut_quoted(struct span *list, struct span *text, struct arena *texts) {
    span_cut(list, '"');
    size_t end = 0;
    while (end < list->size && list->data[end] != '"')
        end += list->data[end] == '\\' ? 2 : 1;
    if (end >= list->size)
        return false;
    char *plain = arena_alloc(texts, end + 1);
    *text = (struct span){plain, 0};
    for (size_t at = 0; at < end; at++) {
        at += list->data[at] == '\\' && span_find(SPAN("\"\\"), list->data[at + 1]);
        plain[text->size++] = list->data[at];
    }
    *list = span_skip(*list, end + 1);
    return true;
}

bool goroutine_line_cut_label(struct span *list, struct label *label, struct arena *texts) {
    *label = (struct label){0};
    return cut_quoted(list, &label->key, texts) && cut_quoted(list, &label->value, texts);
}

struct span goroutine_line_function(struct span line) {
    const char *open = span_last(line) == ')' ? span_find_last(line, '(') : NULL;
    struct span function = open ? span_between(line.data, open) : SPAN("");
    return span_find(function, ' ') ? SPAN("") : function;
}

bool goroutine_line_parse_source(struct span line, struct raw_frame *frame) {
    const char *colon = span_find_last(line, ':');
    struct span rest = colon ? span_between(colon + 1, span_end(line)) : SPAN("");
    uint64_t number;
    if (!span_to_decimal(span_cut(&rest, ' '), &number) || number > UINT32_MAX)
        return false;
    frame->file = span_between(line.data, colon);
    frame->line = (uint32_t)number;
    frame->has_line = true;
    return true;
}
