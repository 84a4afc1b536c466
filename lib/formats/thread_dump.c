#include "lib/formats/thread_dump.h"

#include "lib/base/alloc.h"

/* A binary recording may hold a whole dump as a string. */
static bool is_text_with(struct span start, struct span part) {
    return span_search(start, part) && !span_find(start, '\0');
}

bool thread_dump_has_line(struct span start, struct span sign,
                          bool (*test)(struct span line, struct span next)) {
    if (!is_text_with(start, sign))
        return false;
    for (struct span line = span_cut(&start, '\n'), next; line.size || start.size; line = next) {
        next = span_cut(&start, '\n');
        if (test(span_trim_end(line), span_trim_end(next)))
            return true;
    }
    return false;
}

static bool is_java_state(struct span word) {
    static const char *const states[] = {"NEW",     "RUNNABLE",      "BLOCKED",
                                         "WAITING", "TIMED_WAITING", "TERMINATED"};
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        if (span_equal(word, span_of(states[i])))
            return true;
    return false;
}

bool thread_dump_parse_thread_info(struct span line, struct span *name, struct span *state) {
    const char *id = span_eat(&line, SPAN("\"")) ? span_search(line, SPAN(" Id=")) : NULL;
    const char *quote = id ? span_find_last(span_between(line.data, id), '"') : NULL;
    if (!quote)
        return false;
    *name = span_between(line.data, quote);
    /* Java 8 has no priority, and servers add fields of their own. */
    struct span fields = span_between(id, span_end(line));
    do
        *state = span_cut_word(&fields);
    while (span_find(*state, '='));
    return is_java_state(*state);
}

static bool starts_thread_info(struct span line, struct span next) {
    return span_starts(span_trim_start(next), SPAN("at ")) &&
           thread_dump_parse_thread_info(span_trim_start(line), &(struct span){0},
                                         &(struct span){0});
}

bool thread_dump_is_jstack(struct span start) {
    if (thread_dump_has_line(start, SPAN(" Id="), starts_thread_info))
        return true;
    struct span state = SPAN("java.lang.Thread.State: ");
    if (!is_text_with(start, state) && !is_text_with(start, SPAN("Full thread dump ")))
        return false;
    for (bool after_name = false; start.size;) {
        struct span line = span_trim(span_cut(&start, '\n'));
        if (thread_dump_is_heading(line) || (after_name && span_starts(line, state)))
            return true;
        after_name = span_starts(line, SPAN("\""));
    }
    return false;
}

/* A type in a function's name has parentheses too, but none that start with `name=`. */
static bool starts_arguments(struct span text) {
    text = span_trim_start(text);
    if (span_eat(&text, SPAN(")")) || span_eat(&text, SPAN("...)")))
        return !text.size || span_starts(text, SPAN(" at ")) || span_starts(text, SPAN(" from "));
    size_t at = 0;
    while (at < text.size && !span_find(SPAN(" (),<>="), text.data[at]))
        at++;
    return span_starts(span_skip(text, at), SPAN("=")) || span_starts(text, SPAN("<error "));
}

const char *thread_dump_find_arguments(struct span frame) {
    for (const char *blank; (blank = span_search(frame, SPAN(" (")));) {
        frame = span_between(blank + 2, span_end(frame));
        if (starts_arguments(frame))
            return blank;
    }
    return NULL;
}

bool thread_dump_is_gdb(struct span start) {
    if (!is_text_with(start, SPAN("#0  ")))
        return false;
    while (start.size) {
        struct span line = span_trim_end(span_cut(&start, '\n'));
        while (span_eat(&line, SPAN("(gdb) ")))
            continue;
        if (!span_eat(&line, SPAN("#0  ")))
            continue;
        /* The frame may be wrapped before its arguments, or be in colour. */
        if (thread_dump_find_arguments(line) || span_ends(line, SPAN(" (")) ||
            span_starts(start, SPAN("    (")) || span_search(line, SPAN("\033[m (")))
            return true;
    }
    return false;
}
