#include "collapse/readers/dumps/jstack_line.h"

#include <time.h>

#include "lib/formats/thread_dump.h"

enum { MOST_DIGITS = 15 };

bool jstack_line_parse_time(struct span line, struct clock_reading *reading) {
    char text[sizeof "2024-01-31 23:59:59"] = {0};
    if (line.size != sizeof text - 1 || !is_digit(line.data[0]))
        return false;
    memcpy(text, line.data, line.size);
    struct tm fields = {.tm_isdst = -1};
    if (strptime(text, "%Y-%m-%d %H:%M:%S", &fields) != text + line.size)
        return false;
    struct tm local = fields;
    int64_t time = timegm(&fields), date = mktime(&local);
    if (MIN(time, date) <= 0 || MAX(time, date) >= INT64_MAX / SECOND)
        return false;
    *reading =
        (struct clock_reading){.time = (uint64_t)time * SECOND, .date = (uint64_t)date * SECOND};
    return true;
}

static bool parse_id(struct span text, int32_t *id) {
    uint64_t number;
    bool is_hex = span_starts(text, SPAN("0x"));
    if (!(is_hex ? span_to_hex : span_to_decimal)(text, &number) || number > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

bool jstack_line_parse_pid(struct span line, int32_t *pid) {
    return span_eat_end(&line, SPAN(":")) && parse_id(line, pid);
}

/* Quotes within a name are not escaped, so the last one ends it. */
static struct span after_name(struct span line) {
    const char *quote = span_find_last(line, '"');
    return quote ? span_between(quote + 1, span_end(line)) : SPAN("");
}

bool jstack_line_ends_heading(struct span line) {
    return span_search(after_name(line), SPAN(" tid=0x")) ||
           thread_dump_parse_thread_info(line, &(struct span){0}, &(struct span){0});
}

/* The number in `KEY12.34UNIT`, times 100, or 0. Some locales have a comma for the point. */
static uint64_t find_hundredths(struct span fields, struct span key) {
    const char *found = span_search(fields, key);
    struct span rest = found ? span_between(found + key.size, span_end(fields)) : SPAN("");
    struct span word = span_head(rest, MIN(rest.size, MOST_DIGITS));
    uint64_t number = 0;
    for (size_t at = 0; at < word.size && !is_letter(word.data[at]); at++)
        number = is_digit(word.data[at]) ? number * 10 + (uint64_t)(word.data[at] - '0') : number;
    return number;
}

struct jstack_heading jstack_line_parse_heading(struct span heading) {
    struct span name, state;
    if (thread_dump_parse_thread_info(heading, &name, &state))
        return (struct jstack_heading){
            .task.comm = name, .state = state, .is_waiting = !span_equal(state, SPAN("RUNNABLE"))};
    heading = span_skip(heading, 1);
    struct span fields = after_name(heading);
    struct task task = {.comm = span_head(heading, heading.size - fields.size)};
    span_eat_end(&task.comm, SPAN("\""));
    /* The first is in milliseconds, and the second in seconds. */
    bool is_busy = 2 * find_hundredths(fields, SPAN(" cpu=")) >
                   1000 * find_hundredths(fields, SPAN(" elapsed="));
    bool is_waiting = span_search(fields, SPAN(" in Object.wait()")) != NULL;
    /* The carrier of a virtual thread has its id only in brackets. */
    while (fields.size && !task.has_tid) {
        struct span word = span_cut_word(&fields);
        if (span_eat(&word, SPAN("nid=")) ||
            (span_eat(&word, SPAN("[")) && span_eat_end(&word, SPAN("]")) &&
             span_all(word, is_digit)))
            task.has_tid = parse_id(word, &task.tid);
    }
    return (struct jstack_heading){
        .task = task, .state = SPAN("UNKNOWN"), .is_busy = is_busy, .is_waiting = is_waiting};
}

struct span jstack_line_pool_name(struct span name) {
    struct span pool = name;
    while (is_digit(span_last(pool)))
        pool.size--;
    return pool.size < name.size && span_eat_end(&pool, SPAN("-")) && pool.size ? pool : name;
}

/* Removes `LOADER/MODULE@VERSION/`, or less. Only a hidden class has a digit after its slash. */
static struct span cut_module(struct span *method) {
    struct span module = SPAN("");
    for (const char *slash;
         (slash = span_find(*method, '/')) && slash + 1 < span_end(*method) && !is_digit(slash[1]);)
        module = span_cut(method, '/');
    return span_cut(&module, '@');
}

bool jstack_line_parse_frame(struct span text, struct jstack_frame *result) {
    const char *open = span_find_last(text, '(');
    if (!open || open == text.data || span_last(text) != ')')
        return false;
    struct raw_frame *frame = &result->frame;
    *frame = (struct raw_frame){.function = span_between(text.data, open)};
    frame->module = cut_module(&frame->function);
    /* This is `MODULE@VERSION/FILE:LINE`, or less. */
    struct span source = span_between(open + 1, span_end(text) - 1);
    if (span_find(source, '/')) {
        struct span module = span_cut(&source, '/');
        frame->module = span_cut(&module, '@');
    }
    result->is_native = span_equal(source, SPAN("Native Method"));
    struct span file = span_cut(&source, ':');
    if (result->is_native || span_equal(file, SPAN("Unknown Source")))
        return true;
    uint64_t line;
    frame->file = file;
    frame->has_line = span_to_decimal(source, &line) && line <= UINT32_MAX;
    frame->line = frame->has_line ? (uint32_t)line : 0;
    return true;
}

struct span jstack_line_shorten(struct span method, struct buffer *scratch) {
    const char *dot = span_find_last(method, '.');
    dot = dot ? span_find_last(span_between(method.data, dot), '.') : NULL;
    if (!dot)
        return method;
    scratch->size = 0;
    bool in_word = false;
    for (const char *at = method.data; at < dot; at++) {
        bool is_word = is_letter(*at) || is_digit(*at) || *at == '_';
        if (!is_word || !in_word)
            buffer_add_char(scratch, *at);
        in_word = is_word;
    }
    buffer_add(scratch, span_between(dot, span_end(method)));
    return buffer_span(scratch);
}

bool jstack_line_is_detail(struct span line) {
    static const char *const prefixes[] = {"- ",
                                           "Locked ownable synchronizers:",
                                           "Number of locked synchronizers = ",
                                           "No compile task",
                                           "Compiling: ",
                                           "Threads class SMR info:",
                                           "_java_thread_list",
                                           "_to_delete_list",
                                           "next-> ",
                                           "0x",
                                           "}"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(line, span_of(prefixes[i])))
            return true;
    return false;
}
