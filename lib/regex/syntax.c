#include "lib/regex/syntax.h"

#include <stdlib.h>

struct translation {
    struct span rest;
    bool is_re2;
    struct buffer out;
    VECTOR(size_t) open_groups; /* Where each starts in the output. */
    size_t atom;                /* Where the part that a repeat would apply to starts. */
    size_t points;
    bool has_back_reference;
    const char *problem;
};

#define NO_ATOM SIZE_MAX

static bool eat(struct translation *t, const char *text) {
    return span_eat(&t->rest, span_of(text));
}

static bool next_is_among(const struct translation *t, const char *bytes) {
    return t->rest.size && span_find(span_of(bytes), t->rest.data[0]);
}

static struct span take(struct translation *t, size_t size) {
    struct span head = span_head(t->rest, size);
    t->rest = span_skip(t->rest, head.size);
    return head;
}

/* Takes the name of a class or a group, and the END after it. */
static struct span take_name(struct translation *t, const char *end) {
    const char *start = t->rest.data;
    while (next_is_among(t, "^_0123456789") || is_letter(span_last(span_head(t->rest, 1))))
        take(t, 1);
    if (!eat(t, end))
        t->problem = "the name of a class or a group is not closed";
    return span_between(start, t->rest.data);
}

static void add_point(struct translation *t) {
    buffer_printf(&t->out, "(?C%03zu)", t->points + 1 < END_OF_PATTERN ? ++t->points : ONLY_COUNT);
}

static void add_literal(struct translation *t) {
    struct span text = take(t, 1);
    while (t->is_re2 && t->rest.size && (t->rest.data[0] & 0xc0) == 0x80)
        text.size += take(t, 1).size;
    if (text.size && !is_letter(text.data[0]) && !is_digit(text.data[0]))
        buffer_add_char(&t->out, '\\');
    buffer_add(&t->out, text);
}

/* PCRE2 has all of RE2's escapes. This and the next two take what follows `\` or `[`. */
static void add_re2_escape(struct translation *t) {
    if (next_is_among(t, "ceghkloquyEFGHIJKLMNORTUVXYZ123456789"))
        t->problem = "unknown escape";
    if (eat(t, "Q")) {
        while (t->rest.size && !eat(t, "\\E")) {
            t->atom = t->out.size;
            add_literal(t);
        }
        return;
    }
    char kind = span_last(take(t, 1));
    buffer_printf(&t->out, "\\%c", kind);
    bool is_class = kind == 'p' || kind == 'P';
    if ((is_class || kind == 'x') && eat(t, "{")) {
        buffer_add_char(&t->out, '{');
        buffer_add(&t->out, take_name(t, "}"));
    } else if (is_class) {
        add_literal(t);
    } else if (kind == 'x' || kind == '0') {
        for (int i = 0;
             i < 2 && next_is_among(t, kind == 'x' ? "0123456789abcdefABCDEF" : "01234567"); i++)
            add_literal(t);
    }
}

static void add_extended_escape(struct translation *t) {
    static const char *const anchors[][2] = {{"<", "\\b(?=\\w)"}, {">", "\\b(?<=\\w)"},
                                             {"b", "\\b"},        {"B", "\\B"},
                                             {"`", "\\A"},        {"'", "\\z"}};
    for (size_t i = 0; i < ARRAY_SIZE(anchors); i++) {
        if (eat(t, anchors[i][0])) {
            buffer_add_string(&t->out, anchors[i][1]);
            t->atom = NO_ATOM;
            return;
        }
    }
    if (next_is_among(t, "123456789")) {
        buffer_printf(&t->out, "\\g{%c}(?C000)", take(t, 1).data[0]);
        t->has_back_reference = true;
    } else if (next_is_among(t, "wWsS")) {
        buffer_printf(&t->out, "\\%c", take(t, 1).data[0]);
    } else if (t->rest.size) {
        add_literal(t);
    } else {
        t->problem = "\\ at end of pattern";
    }
}

static void add_brackets(struct translation *t) {
    buffer_add_string(&t->out, eat(t, "^") ? "[^" : "[");
    do {
        if (!t->rest.size) {
            t->problem = "a [ has no ]";
        } else if (eat(t, "[:")) {
            buffer_add_string(&t->out, "[:");
            buffer_add(&t->out, take_name(t, ":]"));
        } else if (t->is_re2 && eat(t, "\\")) {
            add_re2_escape(t);
        } else if (!t->is_re2 && (eat(t, "[.") || eat(t, "[="))) {
            add_literal(t);
            if (!eat(t, ".]") && !eat(t, "=]"))
                t->problem = "[. .] and [= =] hold one character";
        } else if (eat(t, "-")) {
            buffer_add_char(&t->out, '-');
        } else {
            add_literal(t);
        }
    } while (!t->problem && !eat(t, "]"));
    buffer_add_char(&t->out, ']');
}

/* The size of the `{2}`, `{2,}` or `{2,5}` that comes next, or 0. glibc takes `{,5}` too. */
static size_t counts_size(const struct translation *t) {
    size_t size = 1, commas = 0;
    for (; size < t->rest.size && (is_digit(t->rest.data[size]) || t->rest.data[size] == ',');)
        commas += t->rest.data[size++] == ',';
    bool is_closed = size > 1 && size < t->rest.size && t->rest.data[size] == '}';
    return is_closed && commas < 2 && !(t->is_re2 && t->rest.data[1] == ',') ? size + 1 : 0;
}

/* PCRE2 copies a group that has counts. A visit to one copy of a point says nothing of the next. */
static void forget_points_of_atom(struct translation *t) {
    for (size_t at = t->atom; at + 6 < t->out.size; at++)
        if (memcmp(t->out.data + at, "(?C", 3) == 0)
            memset(t->out.data + at + 3, '0', 3);
}

static void add_repeat(struct translation *t) {
    struct span repeat = take(t, next_is_among(t, "{") ? counts_size(t) : 1);
    if (!repeat.size || t->atom == NO_ATOM) {
        t->problem = repeat.size ? "a repeat follows nothing" : "a { starts no count";
        return;
    }
    bool has_counts = repeat.size > 1;
    if (has_counts)
        forget_points_of_atom(t);
    if (!has_counts || span_find(span_skip(buffer_span(&t->out), t->atom), '(')) {
        buffer_add(&t->out, SPAN("(?:"));
        memmove(t->out.data + t->atom + 3, t->out.data + t->atom, t->out.size - 3 - t->atom);
        memcpy(t->out.data + t->atom, "(?:", 3);
        if (repeat.data[0] == '*' || repeat.data[0] == '+')
            add_point(t);
        buffer_add_char(&t->out, ')');
    }
    if (span_eat(&repeat, SPAN("{")))
        buffer_add_string(&t->out, repeat.data[0] == ',' ? "{0" : "{");
    buffer_add(&t->out, repeat);
    if (has_counts || repeat.data[0] == '?')
        add_point(t);
    if (t->is_re2) {
        eat(t, "?"); /* A lazy repeat matches the same texts. */
        t->atom = NO_ATOM;
    }
}

/* Takes what follows `(`. In RE2 that may be a name, or flags with or without a group. */
static void open_group(struct translation *t) {
    *VECTOR_PUSH(t->open_groups) = t->out.size;
    t->atom = NO_ATOM;
    buffer_add_char(&t->out, '(');
    if (t->is_re2 && (eat(t, "?P<") || eat(t, "?<"))) {
        take_name(t, ">");
    } else if (t->is_re2 && eat(t, "?")) {
        buffer_add_char(&t->out, '?');
        while (next_is_among(t, "imsU-"))
            buffer_add(&t->out, take(t, 1));
        if (!next_is_among(t, ":)"))
            t->problem = "unknown kind of group";
        t->open_groups.count -= next_is_among(t, ")");
        buffer_add(&t->out, take(t, 1));
    }
}

static void translate_next(struct translation *t) {
    if (next_is_among(t, "*+?") || (next_is_among(t, "{") && (!t->is_re2 || counts_size(t)))) {
        add_repeat(t);
        return;
    }
    t->atom = t->out.size;
    if (eat(t, "(")) {
        open_group(t);
    } else if (t->open_groups.count && eat(t, ")")) {
        t->atom = t->open_groups.items[--t->open_groups.count];
        buffer_add_char(&t->out, ')');
        add_point(t);
    } else if (t->is_re2 && eat(t, ")")) {
        t->problem = "a ) has no (";
    } else if (next_is_among(t, "|^$.")) {
        if (!next_is_among(t, t->is_re2 ? "^$." : "."))
            t->atom = NO_ATOM;
        buffer_add(&t->out, take(t, 1));
    } else if (eat(t, "[")) {
        add_brackets(t);
    } else if (eat(t, "\\")) {
        (t->is_re2 ? add_re2_escape : add_extended_escape)(t);
    } else {
        add_literal(t);
    }
}

struct pcre_pattern syntax_translate(struct span pattern, bool is_re2) {
    struct translation t = {.rest = pattern, .is_re2 = is_re2, .atom = NO_ATOM};
    buffer_add_string(&t.out, "(?:");
    /* The limit keeps the moves of add_repeat short. PCRE2 takes far less. */
    while (t.rest.size && !t.problem && t.out.size < 1 << 18)
        translate_next(&t);
    if (t.open_groups.count && !t.rest.size && !t.problem)
        t.problem = "a ( has no )";
    buffer_printf(&t.out, ")(?C%d)", END_OF_PATTERN);
    free(t.open_groups.items);
    /* With a back reference, what follows a point depends on the way that led to it. */
    return (struct pcre_pattern){.text = t.out,
                                 .points = t.has_back_reference ? 0 : t.points,
                                 .problem = t.problem,
                                 .is_too_large = !t.problem && t.rest.size};
}
