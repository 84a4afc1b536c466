#include "lib/frames/templates.h"

/* The size of the operator's symbol that TEXT starts with, if BEFORE ends in `operator`. */
static size_t operator_size(struct span before, struct span text) {
    static const char *const symbols[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                          "<=",  ">=",  "->",  "<",   ">"};
    for (size_t i = 0; span_ends(before, SPAN("operator")) && i < ARRAY_SIZE(symbols); i++)
        if (span_starts(text, span_of(symbols[i])))
            return strlen(symbols[i]);
    return span_starts(text, SPAN("->")) ? 2 : 0;
}

/* Arguments follow a name, or Rust's `name::`. `Cart:::<init>` and `a.<anonymous>` are names. */
static bool opens_arguments(struct span before, struct span text) {
    if (span_starts(text, SPAN("<impl ")) || span_starts(text, SPAN("<init>")) ||
        span_starts(text, SPAN("<clinit>")))
        return false;
    char c = span_last(before);
    if (c == ' ')
        return span_ends(before, SPAN("< ")) || span_ends(before, SPAN("> "));
    /* `JS:*<anonymous>` and .NET's `Program+<Main>d__0` have no operator before them. */
    if (span_find(SPAN("=<>+-*/"), c))
        return span_search(span_skip(before, before.size - MIN(before.size, sizeof "operator<=>")),
                           SPAN("operator"));
    return is_letter(c) || is_digit(c) || span_find(SPAN("_])}"), c) ||
           span_ends(before, SPAN("::"));
}

/* The position after the `>` that closes the `<` at START, or 0 if none does. */
static size_t end_of_arguments(struct span name, size_t start) {
    size_t depth = 0;
    for (size_t at = start; at < name.size; at++) {
        char c = name.data[at];
        size_t symbol = c == '<' || c == '>' || c == '-'
                            ? operator_size(span_head(name, at), span_skip(name, at))
                            : 0;
        if (symbol)
            at += symbol - 1;
        else if (c == '<')
            depth++;
        else if (c == '>' && --depth == 0)
            return at + 1;
    }
    return 0;
}

void templates_remove(struct buffer *out, struct span name) {
    size_t kept = 0;
    buffer_reserve(out, name.size);
    for (const char *open; (open = span_find(span_skip(name, kept), '<'));) {
        size_t at = (size_t)(open - name.data);
        struct span before = span_head(name, at), text = span_skip(name, at);
        size_t symbol = operator_size(before, text);
        if (symbol || !opens_arguments(before, text)) {
            size_t next = at + MAX(symbol, 1);
            buffer_add(out, span_skip(span_head(name, next), kept));
            kept = next;
            continue;
        }
        size_t end = end_of_arguments(name, at);
        if (!end)
            break;
        struct span part = span_trim_end(span_skip(before, kept));
        span_eat_end(&part, SPAN("::"));
        buffer_add(out, part);
        kept = end;
    }
    buffer_add(out, span_skip(name, kept));
}
