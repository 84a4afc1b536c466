#include "collapse/readers/tracers/bpftrace.h"

#include "collapse/core/probe.h"
#include "collapse/readers/tracers/counted_stack.h"

struct parser {
    struct counted_stack record;
    uint32_t event; /* NO_ID outside an entry. */
    uint64_t line;
};

/* Removes a trailing `]: COUNT`. */
static bool cut_count(struct span *line, uint64_t *count) {
    struct span rest = *line;
    if (!span_to_decimal(span_cut_last_word(&rest), count) || !span_eat_end(&rest, SPAN("]: ")))
        return false;
    *line = rest;
    return true;
}

bool bpftrace_recognise(struct span start, bool whole) {
    (void)whole;
    for (bool opened = false; start.size;) {
        struct span line = span_trim_end(span_cut(&start, '\n'));
        uint64_t count;
        opened |= span_starts(line, SPAN("@")) && span_find(line, '[');
        if (opened && cut_count(&line, &count))
            return true;
    }
    return false;
}

/* Keys that are no stacks become roots. An empty one at the end of a line is the start of a stack.
 */
static void add_keys(struct parser *parser, struct span keys) {
    while (keys.size) {
        struct span key = span_trim(span_cut(&keys, ','));
        if (key.size)
            counted_stack_add_label(&parser->record, key, parser->line);
    }
}

static struct error *parse_line(struct parser *parser, struct span line, bool unfinished) {
    struct counted_stack *record = &parser->record;
    if (span_starts(line, SPAN("@")) && span_find(line, '[')) {
        counted_stack_abandon(record);
        parser->event = collector_event(record->collector, span_cut(&line, '['), "samples");
        record->first_line = parser->line;
    } else if (parser->event == NO_ID) {
        if (span_starts(line, SPAN("@")) && unfinished)
            damage_add(&record->damage, parser->line, "the text is cut off");
        return NULL;
    } else if (line.size && is_blank(line.data[0])) {
        counted_stack_add_frame(record, span_trim(line), parser->line);
        return NULL;
    } else if (record->lines.size && !span_ends(buffer_span(&record->lines), SPAN("\n\n"))) {
        counted_stack_add_frame(record, SPAN(""), parser->line);
    }
    uint64_t count = 0;
    bool ends = cut_count(&line, &count);
    add_keys(parser, line);
    if (ends && unfinished)
        damage_add(&record->damage, parser->line,
                   "the last count has no newline, and may be cut off");
    uint32_t event = parser->event;
    parser->event = ends ? NO_ID : event;
    return ends ? counted_stack_end(record, event, count) : NULL;
}

/* Scripts often leave a map such as @start[tid] behind, which must not be the one that is kept. */
static void prefer_stacks(struct collector *collector, struct span start) {
    while (start.size) {
        struct span line = span_trim_end(span_cut(&start, '\n'));
        if (!span_starts(line, SPAN("@")) || !span_find(line, '[') ||
            !span_starts(start, SPAN(" ")))
            continue;
        uint32_t event = collector_event(collector, span_cut(&line, '['), "samples");
        collector_declare_events(collector, &(id_list){.items = &event, .count = 1}, 0);
        return;
    }
}

struct error *bpftrace_read(struct input *input, struct collector *collector) {
    struct parser parser = {.record.collector = collector, .event = NO_ID};
    struct line_reader lines = {.chunker.input = input};
    struct error *error = NULL;
    prefer_stacks(collector, input_peek(input, LARGEST_PROBE_SIZE));
    for (struct span line; !error && line_reader_next(&lines, &line);) {
        parser.line = lines.number;
        error = parse_line(&parser, span_trim_end(line), lines.unfinished);
    }
    return counted_stack_finish(&parser.record, &lines, error);
}
