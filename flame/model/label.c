#include "flame/model/label.h"

#include "lib/frames/templates.h"

/* Returns where the last KEPT parts of a qualified name start. Separators in brackets are ignored.
 */
static size_t start_of_parts(struct span name, unsigned kept) {
    bool dotted = !span_search(name, SPAN("::"));
    long depth = 0;
    for (size_t at = name.size; at-- > 1;) {
        char c = name.data[at];
        if (is_letter(c))
            continue;
        depth += (c == ')' || c == '}' || c == ']') - (c == '(' || c == '{' || c == '[');
        if (depth > 0 || at + 1 == name.size)
            continue;
        char next = name.data[at + 1];
        bool separates = dotted ? c == '.' && !is_digit(next)
                                : c == ':' && name.data[at - 1] == ':' && next != ':';
        bool is_operator = span_ends(span_head(name, at), SPAN("operator"));
        if (((c == '/' || (c == ' ' && (!dotted || span_find(span_skip(name, at), '.')))) &&
             !is_operator) ||
            (separates && --kept == 0))
            return at + 1;
    }
    return 0;
}

/* Removes a symbol version, or the suffix that a compiler gives to its copy of a function. */
static struct span without_clone_suffix(struct span name) {
    static const char *const suffixes[] = {".isra",  ".constprop", ".part.", ".cold",
                                           ".llvm.", ".lto_priv",  "@@",     "@GLIBC"};
    for (size_t i = 0; i < ARRAY_SIZE(suffixes) && span_find(name, '.'); i++) {
        const char *start = span_search(name, span_of(suffixes[i]));
        if (start && start > name.data)
            name = span_between(name.data, start);
    }
    return name;
}

/* `JS:*scan /lib/scanner.js:12:3` and `scan (lib/scanner.py:12)` are a function and its source. */
static bool find_with_source(struct span forms[LABEL_FORMS], struct span name,
                             struct buffer *room) {
    struct span function = name, source = span_cut_last_word(&function);
    function = span_trim_end(function);
    bool in_parentheses = span_starts(source, SPAN("("));
    bool has_line = span_find(source, ':') && !span_search(source, SPAN("::"));
    if (!function.size || !(span_starts(source, SPAN("/")) || (has_line && span_find(source, '.'))))
        return false;
    struct span file = span_basename(source);
    buffer_add(room, function);
    buffer_add(room, in_parentheses && file.size < source.size ? SPAN(" (") : SPAN(" "));
    buffer_add(room, file);
    forms[LABEL_SHORT] = buffer_span(room);
    forms[LABEL_SHORTEST] = function;
    return true;
}

void label_find_forms(struct span forms[LABEL_FORMS], struct span name, struct buffer *room) {
    forms[LABEL_FULL] = forms[LABEL_SHORT] = forms[LABEL_SHORTEST] = name;
    room->size = 0;
    if (span_starts(name, SPAN("[")) || span_search(name, SPAN(" [")) ||
        find_with_source(forms, name, room))
        return;
    templates_remove(room, without_clone_suffix(name));
    struct span bare = buffer_span(room);
    forms[LABEL_SHORT] = span_skip(bare, start_of_parts(bare, 2));
    forms[LABEL_SHORTEST] = span_skip(bare, start_of_parts(bare, 1));
}

void label_add_form(struct buffer *out, struct span name, enum label_form form) {
    struct span forms[LABEL_FORMS];
    struct buffer room = {0};
    label_find_forms(forms, name, &room);
    buffer_add(out, forms[form]);
    buffer_deinit(&room);
}

void label_fit(struct buffer *out, const struct frame *frame, size_t room, label_cutter *cut) {
    struct span name = frame->function;
    for (int form = 0; form < LABEL_FORMS; form++) {
        out->size = 0;
        label_add_form(out, name, (enum label_form)form);
        if (cut(buffer_span(out), room).size == out->size)
            return;
    }
    out->size = cut(buffer_span(out), room > 2 ? room - 2 : room).size;
    buffer_add_string(out, room > 2 ? ".." : "");
}
