/*
 * PCRE2 backtracks, takes the first match and not the longest, and limits work only for one start
 * in one text. Callouts, which it makes at marked points of a pattern, mend all three. They count
 * the work, turn back a search that comes to a point at the same offset twice, and reject each
 * match so that a longer one is tried.
 */
#include "lib/base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#include "lib/base/buffer.h"

/* A step is a callout, of about 10 ns. Most patterns take under two for each byte. */
enum { FIRST_STEPS = 50 * 1000 * 1000, STEPS_PER_BYTE = 32, BYTES_PER_STEP = 16 };
enum { FIRST_STACK = 1 << 20, STACK_GROWTH = 32, LARGEST_STACK = 1 << 30 };

/* The numbers of callouts. Those between these two name the points whose visits are remembered. */
enum { ONLY_COUNT = 0, END_OF_PATTERN = 255 };
enum { GO_ON = 0, TURN_BACK = 1 };

struct regex {
    char *label;
    pcre2_code *code;
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    size_t stack_size;
    size_t points;
    int64_t steps_left;

    /* The search in progress. */
    size_t from, last_offset;
    struct buffer visited; /* A bit for each offset and point. */
    struct span *longest;  /* NULL if any match will do. */
};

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

/* Writes the pattern in PCRE2's syntax, with the callouts. It leaves many errors to PCRE2. */
static void translate(struct translation *t) {
    buffer_add_string(&t->out, "(?:");
    /* The limit keeps the moves of add_repeat short. PCRE2 takes far less. */
    while (t->rest.size && !t->problem && t->out.size < 1 << 18)
        translate_next(t);
    if (t->open_groups.count && !t->rest.size && !t->problem)
        t->problem = "a ( has no )";
    buffer_printf(&t->out, ")(?C%d)", END_OF_PATTERN);
}

/* Records this visit to a point, and says whether there was one before. */
static bool was_visited(struct regex *regex, size_t point, size_t offset) {
    struct buffer *visited = &regex->visited;
    size_t bit = (offset - regex->from) * regex->points + point - 1;
    if (bit / 8 >= visited->size) {
        size_t extra = bit / 8 + 64 - visited->size;
        memset(buffer_reserve(visited, extra), 0, extra);
        visited->size += extra;
    }
    uint8_t *byte = (uint8_t *)visited->data + bit / 8, before = *byte;
    *byte |= (uint8_t)(1U << bit % 8);
    return *byte == before;
}

static void keep_if_longer(struct span *groups, const pcre2_callout_block *at) {
    const char *text = (const char *)at->subject;
    if (groups[0].data && span_end(groups[0]) >= text + at->current_position)
        return;
    groups[0] = span_between(text + at->start_match, text + at->current_position);
    for (size_t i = 1; i < REGEX_GROUPS; i++) {
        groups[i] = (struct span){0};
        if (i < at->capture_top && at->offset_vector[2 * i] != PCRE2_UNSET)
            groups[i] =
                span_between(text + at->offset_vector[2 * i], text + at->offset_vector[2 * i + 1]);
    }
}

static int on_callout(pcre2_callout_block *at, void *context) {
    struct regex *regex = context;
    size_t offset = at->current_position;
    regex->steps_left -= 1 + labs((long)offset - (long)regex->last_offset) / BYTES_PER_STEP;
    regex->last_offset = offset;
    if (regex->steps_left < 0)
        return PCRE2_ERROR_MATCHLIMIT;
    struct span *longest = regex->longest;
    if (longest && longest->data && longest->data != (const char *)at->subject + at->start_match)
        return PCRE2_ERROR_NOMATCH;
    if (at->callout_number != END_OF_PATTERN) {
        bool is_remembered = regex->points && at->callout_number != ONLY_COUNT;
        return is_remembered && was_visited(regex, at->callout_number, offset) ? TURN_BACK : GO_ON;
    }
    if (longest)
        keep_if_longer(longest, at);
    return longest && offset < at->subject_length ? TURN_BACK : GO_ON;
}

static struct error *compile(struct regex *regex, const struct translation *t) {
    int status = PCRE2_ERROR_PATTERN_TOO_LARGE;
    size_t offset;
    uint32_t options =
        PCRE2_DOLLAR_ENDONLY | PCRE2_NO_AUTO_POSSESS | (t->is_re2 ? PCRE2_UTF : PCRE2_DOTALL);
    if (!t->problem && !t->rest.size)
        regex->code = MEMORY_CHECKED(
            pcre2_compile((PCRE2_SPTR)t->out.data, t->out.size, options, &status, &offset, NULL));
    if (regex->code)
        return NULL;
    if (!t->problem && status == PCRE2_ERROR_PATTERN_TOO_LARGE)
        return error_create("%s is too large; shorten it, or lower its counts in { }",
                            regex->label);
    PCRE2_UCHAR cause[128];
    pcre2_get_error_message(status, cause, sizeof cause);
    return error_create("%s is not an %s regular expression: %s", regex->label,
                        t->is_re2 ? "RE2" : "extended", t->problem ? t->problem : (char *)cause);
}

static void prepare(struct regex *regex) {
    /* Where machine code cannot be made, PCRE2 interprets the pattern. */
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->data = pcre2_match_data_create(1, NULL);
    regex->context = pcre2_match_context_create(NULL);
    if (!regex->data || !regex->context)
        out_of_memory();
    pcre2_set_callout(regex->context, on_callout, regex);
    pcre2_set_match_limit(regex->context, UINT32_MAX);
    pcre2_set_heap_limit(regex->context, LARGEST_STACK >> 10);
}

struct error *regex_create(struct regex **regex, struct span pattern, enum regex_syntax syntax,
                           const char *label) {
    struct translation t = {.rest = pattern, .is_re2 = syntax == REGEX_RE2, .atom = NO_ATOM};
    translate(&t);
    *regex = xmalloc(sizeof **regex);
    /* With a back reference, what follows a point depends on the way that led to it. */
    **regex = (struct regex){.label = xasprintf("%s", label),
                             .points = t.has_back_reference ? 0 : t.points,
                             .steps_left = FIRST_STEPS};
    struct error *error = compile(*regex, &t);
    buffer_deinit(&t.out);
    free(t.open_groups.items);
    if (error) {
        regex_destroy(*regex);
        *regex = NULL;
        return error;
    }
    prepare(*regex);
    return NULL;
}

void regex_destroy(struct regex *regex) {
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    pcre2_match_data_free(regex->data);
    pcre2_match_context_free(regex->context);
    pcre2_jit_stack_free(regex->stack);
    buffer_deinit(&regex->visited);
    free(regex->label);
    free(regex);
}

size_t regex_group_count(const struct regex *regex) {
    uint32_t count = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

static bool grow_stack(struct regex *regex) {
    if (regex->stack_size == LARGEST_STACK)
        return false;
    regex->stack_size = regex->stack ? regex->stack_size * STACK_GROWTH : FIRST_STACK;
    pcre2_jit_stack_free(regex->stack);
    regex->stack = pcre2_jit_stack_create(FIRST_STACK, regex->stack_size, NULL);
    if (!regex->stack)
        out_of_memory();
    pcre2_jit_stack_assign(regex->context, NULL, regex->stack);
    return true;
}

static struct error *search(struct regex *regex, struct span text, size_t from,
                            struct span *longest, bool *matches) {
    int status;
    regex->steps_left += from ? 0 : STEPS_PER_BYTE * (int64_t)(text.size + 1);
    regex->longest = longest;
    do {
        regex->from = regex->last_offset = from;
        regex->visited.size = 0;
        status = pcre2_match(regex->code, (PCRE2_SPTR)(text.data ? text.data : ""), text.size, from,
                             0, regex->data, regex->context);
    } while (status == PCRE2_ERROR_JIT_STACKLIMIT && grow_stack(regex));
    if (status == PCRE2_ERROR_NOMEMORY)
        out_of_memory();
    *matches = status >= 0;
    if (status >= 0 || status == PCRE2_ERROR_NOMATCH)
        return NULL;
    return error_create("%s takes too much work to match; write it with fewer repeats inside "
                        "repeats, or with no back reference",
                        regex->label);
}

struct error *regex_test(struct regex *regex, struct span text, bool *matches) {
    return search(regex, text, 0, NULL, matches);
}

struct error *regex_find(struct regex *regex, struct span text, size_t from,
                         struct span groups[REGEX_GROUPS]) {
    bool reaches_end;
    groups[0] = (struct span){0};
    return search(regex, text, from, groups, &reaches_end);
}
