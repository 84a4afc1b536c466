/* bpftrace's maps: `@name[KEY, KEY]: COUNT`, where a key that is a stack spans several lines. */
#include "collapse/formats.h"
#include "collapse/readers/tracers/record.h"

struct parser {
    struct count_record record;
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

static bool recognise(struct span start, bool whole) {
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
        struct task task = {.comm = span_trim(span_cut(&keys, ','))};
        if (task.comm.size)
            count_record_add_root(&parser->record, &task, parser->line);
    }
}

static struct error *parse_line(struct parser *parser, struct span line, bool unfinished) {
    struct count_record *record = &parser->record;
    if (span_starts(line, SPAN("@")) && span_find(line, '[')) {
        count_record_abandon(record);
        parser->event = collector_event(record->collector, span_cut(&line, '['), "samples");
        record->first_line = parser->line;
    } else if (parser->event == NO_ID) {
        if (span_starts(line, SPAN("@")) && unfinished)
            damage_add(&record->damage, parser->line, "the text is cut off");
        return NULL;
    } else if (line.size && is_blank(line.data[0])) {
        count_record_add_frame(record, span_trim(line), parser->line);
        return NULL;
    } else if (record->lines.size && !span_ends(buffer_span(&record->lines), SPAN("\n\n"))) {
        count_record_add_frame(record, SPAN(""), parser->line);
    }
    uint64_t count = 0;
    bool ends = cut_count(&line, &count);
    add_keys(parser, line);
    if (ends && unfinished)
        damage_add(&record->damage, parser->line,
                   "the last count has no newline, and may be cut off");
    uint32_t event = parser->event;
    parser->event = ends ? NO_ID : event;
    return ends ? count_record_end(record, event, count) : NULL;
}

/* Scripts often leave a map such as @start[tid] behind, which must not be the one that is kept. */
static void prefer_stacks(struct collector *collector, struct span start) {
    while (start.size) {
        struct span line = span_trim_end(span_cut(&start, '\n'));
        if (!span_starts(line, SPAN("@")) || !span_find(line, '[') ||
            !span_starts(start, SPAN(" ")))
            continue;
        uint32_t event = collector_event(collector, span_cut(&line, '['), "samples");
        collector_declare(collector, &(id_list){.items = &event, .count = 1}, 0);
        return;
    }
}

static struct error *read_maps(struct collector *collector, struct input *input) {
    struct parser parser = {.record.collector = collector, .event = NO_ID};
    struct line_reader lines = {.chunker.input = input};
    struct error *error = NULL;
    prefer_stacks(collector, input_peek(input, FORMAT_LARGEST_PROBE));
    for (struct span line; !error && line_reader_next(&lines, &line);) {
        parser.line = lines.number;
        error = parse_line(&parser, span_trim_end(line), lines.unfinished);
    }
    return count_record_finish(&parser.record, &lines, error);
}

const struct format bpftrace_format = {
    .name = "bpftrace", .recognise = recognise, .read = read_maps};
