#include "collapse/readers/tracers/bpftrace.h"

#include "collapse/core/probe.h"
#include "collapse/readers/tracers/counted_stack.h"

struct parser {
    struct counted_stack record;
    uint32_t event; /* NO_ID outside an entry. */
    uint64_t line;
    bool unfinished;
    bool in_stack;     /* The last line was a frame. */
    bool indented;     /* That frame was indented. */
    bool in_histogram; /* The last entry's value is on the lines below it. */
};

/* Removes a trailing `]: COUNT`. */
static bool cut_count(struct span *line, uint64_t *count) {
    struct span rest = *line;
    if (!span_to_decimal(span_cut_last_word(&rest), count))
        return false;
    rest = span_trim_end(rest);
    if (!span_eat_end(&rest, SPAN("]:")))
        return false;
    *line = rest;
    return true;
}

static bool is_in_map_name(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '@';
}

static bool opens_entry(struct span line) {
    return span_starts(line, SPAN("@")) && span_find(line, '[') &&
           span_all(span_cut(&line, '['), is_in_map_name);
}

/* A stack starts with a line break, so it follows the opening bracket or a comma. */
static bool opens_stack(struct span line) {
    return span_last(line) == '[' || span_last(line) == ',';
}

static struct span clean(struct span line) {
    span_eat(&line, SPAN("^C"));
    return span_trim_end(line);
}

bool bpftrace_recognise(struct span start, bool whole) {
    (void)whole;
    for (bool opened = false; start.size;) {
        struct span line = span_trim(clean(span_cut(&start, '\n')));
        uint64_t count;
        if (opens_entry(line) && opens_stack(line))
            return true;
        opened |= opens_entry(line);
        if (opened && (span_starts(line, SPAN("]:")) || cut_count(&line, &count)))
            return true;
    }
    return false;
}

/* How the byte at AT changes the depth within one kind of brackets. An arrow closes nothing. */
static int nesting(struct span text, size_t at, const char pair[2]) {
    bool is_arrow = text.data[at] == '>' && at && text.data[at - 1] == '-';
    return (text.data[at] == pair[0]) - (text.data[at] == pair[1] && !is_arrow);
}

static bool is_balanced(struct span text, const char pair[2]) {
    int depth = 0;
    for (size_t at = 0; at < text.size && depth >= 0; at++)
        depth += nesting(text, at, pair);
    return depth == 0;
}

/* Keys that are no stacks become roots. A comma within a function's brackets does not end a key. */
static void add_keys(struct parser *parser, struct span keys) {
    bool round = is_balanced(keys, "()"), angled = is_balanced(keys, "<>");
    int depth = 0;
    for (size_t at = 0, first = 0; at <= keys.size; at++) {
        if (at < keys.size && (keys.data[at] != ',' || depth)) {
            depth += (round ? nesting(keys, at, "()") : 0) + (angled ? nesting(keys, at, "<>") : 0);
            continue;
        }
        struct span key = span_trim(span_skip(span_head(keys, at), first));
        if (key.size)
            counted_stack_add_root(&parser->record, key, parser->line);
        first = at + 1;
    }
}

/* KEYS is the part of an entry's line that follows its opening bracket or a stack. */
static struct error *parse_keys(struct parser *parser, struct span keys) {
    struct counted_stack *record = &parser->record;
    uint64_t count = 0;
    bool counted = cut_count(&keys, &count);
    counted_stack_end_part(record);
    parser->in_stack = false;
    add_keys(parser, keys);
    if (counted && parser->unfinished) {
        damage_add(&record->damage, parser->line,
                   "the last count has no newline, and may be cut off");
    } else if (!counted && span_search(keys, SPAN("]:")) && !parser->unfinished) {
        counted_stack_spoil(record, parser->line,
                            "a map's value is not a count; use count() or sum()");
        parser->in_histogram = span_last(keys) == ':';
    } else if (!counted) {
        if (keys.size && !opens_stack(keys))
            counted_stack_spoil(record, parser->line, "a map's entry is cut off");
        return NULL;
    }
    uint32_t event = parser->event;
    parser->event = NO_ID;
    return counted_stack_end(record, event, count);
}

static void parse_frame(struct parser *parser, struct span line) {
    bool indented = is_blank(line.data[0]);
    struct span text = span_trim(line);
    /* A frame that is not indented has an offset or is an address, and so ends in a digit. */
    if ((parser->in_stack && indented != parser->indented) ||
        (!indented &&
         (!is_hex_digit(span_last(text)) || (!span_find(text, '+') && span_find(text, ' ')))))
        counted_stack_spoil(&parser->record, parser->line, "other text interrupts a stack");
    parser->in_stack = true;
    parser->indented = indented;
    /* The raw style prints addresses with no 0x. */
    char address[sizeof "0x0123456789abcdef"];
    if (!indented && !collector_needs(parser->record.collector)->as_printed &&
        text.size < sizeof address - 2 && span_all(text, is_hex_digit)) {
        snprintf(address, sizeof address, "0x%.*s", SPAN_ARGS(text));
        text = span_of(address);
    }
    counted_stack_add_frame(&parser->record, text, parser->line);
}

static void skip_line(struct parser *parser, struct span text) {
    struct counted_stack *record = &parser->record;
    uint64_t count;
    if (span_starts(text, SPAN("@"))) {
        /* This is a map with no key. */
        if (parser->unfinished)
            damage_add(&record->damage, parser->line, "the text is cut off");
        parser->in_histogram = span_last(text) == ':';
    } else if (cut_count(&text, &count)) {
        damage_add(&record->damage, parser->line, "the start of a map's entry is missing");
    } else if (!parser->in_histogram || span_last(text) != '|') {
        counted_stack_skip_line(record, text, parser->line);
    }
}

/* The text does not say whether a map holds count() or a sum() of bytes or time. */
static uint32_t event_of_map(struct collector *collector, struct span name) {
    return collector_event(collector, name, NULL);
}

static struct error *parse_line(struct parser *parser, struct span line) {
    struct counted_stack *record = &parser->record;
    struct span text = span_trim(line);
    if (opens_entry(text)) {
        counted_stack_abandon(record);
        parser->event = event_of_map(record->collector, span_cut(&text, '['));
        parser->in_histogram = false;
        record->first_line = parser->line;
        return parse_keys(parser, text);
    }
    if (parser->event == NO_ID)
        skip_line(parser, text);
    else if (span_starts(text, SPAN(",")) || span_starts(text, SPAN("]")))
        return parse_keys(parser, text);
    else if (text.size)
        parse_frame(parser, line);
    return NULL;
}

/* Scripts often leave a map such as @start[tid] behind, which must not be the one that is kept. */
static void prefer_stacks(struct collector *collector, struct span start) {
    while (start.size) {
        struct span line = span_trim(clean(span_cut(&start, '\n')));
        if (!opens_entry(line) || !opens_stack(line))
            continue;
        uint32_t event = event_of_map(collector, span_cut(&line, '['));
        collector_declare_events(collector, &(id_list){.items = &event, .count = 1}, 0);
        return;
    }
}

struct error *bpftrace_read(struct input *input, struct collector *collector) {
    struct parser parser = {.record = {.collector = collector, .has_whole_lines = true},
                            .event = NO_ID};
    struct line_reader lines = {.chunker.input = input};
    struct error *error = NULL;
    prefer_stacks(collector, input_peek(input, LARGEST_PROBE_SIZE));
    for (struct span line; !error && line_reader_next(&lines, &line);) {
        parser.line = lines.number;
        parser.unfinished = lines.unfinished;
        error = parse_line(&parser, clean(line));
    }
    return counted_stack_finish(&parser.record, &lines, error);
}
