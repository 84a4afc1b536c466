#include "flame/browse/search.h"

#include <stdlib.h>

#include "lib/frames/pattern.h"

/* One reading of a search. */
struct reading {
    enum { AS_WHOLE_NAME, AS_TEXT, AS_PATTERN } kind;
    struct buffer text; /* In lower case, if case is ignored. */
    bool ignores_case;
    struct regex *regex;
    struct buffer form;
};

/* In a pattern, a letter after a backslash has a meaning of its own. */
static void lower(struct buffer *text, bool is_pattern) {
    for (size_t i = 0; i < text->size; i++)
        if (is_letter(text->data[i]) && !(is_pattern && i && text->data[i - 1] == '\\'))
            text->data[i] |= 0x20;
}

static struct error *test_form(struct reading *reading, struct span form, bool *matches) {
    if (reading->ignores_case) {
        buffer_set(&reading->form, form);
        lower(&reading->form, false);
        form = buffer_span(&reading->form);
    }
    if (reading->kind == AS_PATTERN)
        return regex_test(reading->regex, form, matches);
    *matches = reading->kind == AS_TEXT ? span_search(form, buffer_span(&reading->text)) != NULL
                                        : span_equal(form, buffer_span(&reading->text));
    return NULL;
}

static struct error *test_frame(struct reading *reading, const struct frame *frame, bool *matches) {
    const char *text = buffer_string(&reading->text);
    if (reading->kind == AS_PATTERN && (!reading->ignores_case || pattern_sees_tags(text)))
        return pattern_test(reading->regex, text, frame, matches);
    const struct span forms[] = {frame->name, frame->untiered, frame->function, frame->bare};
    *matches = span_equal(frame->text, buffer_span(&reading->text));
    /* The last two are parts of the first two. */
    size_t count = reading->kind == AS_TEXT ? 2 : ARRAY_SIZE(forms);
    for (size_t i = 0; i < count && !*matches; i++)
        if (!i || forms[i].data != forms[i - 1].data || forms[i].size != forms[i - 1].size)
            TRY(test_form(reading, forms[i], matches));
    return NULL;
}

/* Tests one frame of each key. MATCHES is by key, and is left alone unless *HAS_ANY becomes true.
 */
static struct error *test_keys(const struct nodes *nodes, struct reading reading, struct span text,
                               bool *matches, bool *has_any) {
    size_t count = names_count(&nodes->keys);
    bool *is_tested = xcalloc(count, sizeof *is_tested), *own = xcalloc(count, sizeof *own);
    buffer_add(&reading.text, text);
    if (reading.ignores_case)
        lower(&reading.text, reading.kind == AS_PATTERN);
    struct error *error =
        reading.kind == AS_PATTERN
            ? regex_create(&reading.regex, buffer_span(&reading.text), REGEX_EXTENDED, "the search")
            : NULL;
    *has_any = false;
    for (uint32_t id = 0; id < nodes->frame_count && !error; id++) {
        uint32_t key = nodes->frame_keys[id];
        if (!is_tested[key])
            error = test_frame(&reading, profile_frame(nodes->profile, id), &own[key]);
        is_tested[key] = true;
        *has_any |= own[key];
    }
    *has_any &= !error;
    if (*has_any)
        memcpy(matches, own, count);
    regex_destroy(reading.regex);
    buffer_deinit(&reading.text);
    buffer_deinit(&reading.form);
    free(own);
    free(is_tested);
    return error;
}

static bool find_text(const struct nodes *nodes, struct reading reading, struct span text,
                      bool *matches) {
    bool has_any;
    error_destroy(test_keys(nodes, reading, text, matches, &has_any));
    return has_any;
}

static bool is_plain(char c) {
    return !span_find(SPAN("\\.[]()*+?{}|^$"), c);
}

/* `operator|` and a label that was cut are patterns too, but would find what was not meant. */
static struct error *find_keys(const struct nodes *nodes, struct span text, bool ignores_case,
                               bool *matches, bool *is_pattern) {
    struct reading reading = {AS_WHOLE_NAME, .ignores_case = ignores_case};
    struct span uncut = text;
    bool is_doubtful =
        (text.size > 2 && span_eat_end(&uncut, SPAN(".."))) || span_last(text) == '|';
    bool has_any = false;
    struct error *error = NULL;
    *is_pattern = !span_all(text, is_plain) && !find_text(nodes, reading, text, matches);
    reading.kind = AS_PATTERN;
    if (*is_pattern)
        error = test_keys(nodes, reading, text, matches, &has_any);
    reading.kind = AS_TEXT;
    if ((has_any && !is_doubtful) || !find_text(nodes, reading, uncut, matches))
        return error;
    *is_pattern = false;
    error_destroy(error);
    return NULL;
}

struct error *search_find_keys(const struct nodes *nodes, struct span text, bool ignores_case,
                               bool *matches, bool *is_pattern) {
    /* A space at an end counts, unless the rest is a name or nothing else is found. */
    struct span trimmed = span_trim(text);
    struct reading whole = {AS_WHOLE_NAME, .ignores_case = ignores_case};
    bool is_found = false;
    if (trimmed.size < text.size && !find_text(nodes, whole, trimmed, matches)) {
        error_destroy(find_keys(nodes, text, ignores_case, matches, is_pattern));
        is_found = memchr(matches, true, names_count(&nodes->keys));
    }
    return is_found ? NULL : find_keys(nodes, trimmed, ignores_case, matches, is_pattern);
}

void search_light_keys(const struct nodes *nodes, const bool *matches, bool *is_lit) {
    for (size_t at = 1; at < nodes->list.count; at++)
        is_lit[at] = matches[nodes->frame_keys[nodes->list.items[at].frame]];
}

void search_light_finding(const struct nodes *nodes, const struct explanation *explanation,
                          uint32_t finding, bool *is_lit) {
    const struct node *list = nodes->list.items;
    for (size_t stack = 0; stack < nodes->profile->stacks.count; stack++) {
        struct stack_finding shown = explanation->by_stack[stack];
        uint32_t node = shown.finding == finding ? nodes->leaves[stack] : 0;
        while (node && list[node].position > shown.position)
            node = list[node].parent;
        is_lit[node] |= node && list[node].position == shown.position;
    }
}

void search_add_exact(struct buffer *out, struct span name) {
    buffer_add_char(out, '^');
    for (size_t i = 0; i < name.size; i++) {
        if (!is_plain(name.data[i]))
            buffer_add_char(out, '\\');
        buffer_add_char(out, name.data[i]);
    }
    buffer_add_char(out, '$');
}

bool search_has(const struct merged *frame, const bool *marks) {
    for (uint32_t i = 0; i < frame->strand_count; i++)
        if (marks[frame->strands[i].node])
            return true;
    return false;
}

/* By node: whether the pane can come to a lit one from there. */
static bool *mark_ways(const struct pane *pane, const bool *is_lit) {
    const struct node *list = pane->nodes->list.items;
    size_t count = pane->nodes->list.count;
    bool *leads = memcpy(xmalloc(count), is_lit, count);
    for (size_t i = 1; i < count; i++) {
        if (pane_climbs(pane))
            leads[i] |= leads[list[i].parent];
        else
            leads[list[count - i].parent] |= leads[count - i];
    }
    return leads;
}

struct merged *search_find_match(struct pane *pane, const bool *is_lit, size_t *number) {
    bool *leads = mark_ways(pane, is_lit);
    VECTOR(struct merged *) open = {0};
    *VECTOR_PUSH(open) = pane->zoom;
    struct merged *match = NULL;
    size_t found = 0;
    while (open.count && found < *number) {
        size_t widest = 0;
        for (size_t i = 1; i < open.count; i++)
            widest = open.items[i]->width > open.items[widest]->width ? i : widest;
        struct merged *frame = open.items[widest];
        open.items[widest] = open.items[--open.count];
        if (search_has(frame, is_lit)) {
            match = frame;
            found++;
            continue;
        }
        pane_open(pane, frame);
        for (uint32_t i = 0; i < frame->child_count; i++)
            if (search_has(&frame->children[i], leads))
                *VECTOR_PUSH(open) = &frame->children[i];
    }
    *number = found;
    free(open.items);
    free(leads);
    return match;
}
