#include "collapse/readers/tracers/indented.h"

#include "collapse/core/probe.h"
#include "collapse/readers/tracers/counted_stack.h"
#include "collapse/readers/tracers/indented_line.h"
#include "collapse/readers/tracers/indented_probe.h"

/* The widths of DTrace's keys, with the blanks before them. */
enum { INT_KEY_WIDTH = 9, STRING_KEY_WIDTH = 52 };

struct parser {
    struct counted_stack record;
    uint64_t line;
    const char *unit;
    uint32_t event; /* NO_ID until a count follows the last heading. */
    bool is_dtrace;
    bool keys_lead;    /* The last record had keys before its stack. */
    bool after_count;  /* The last line was a count. */
    size_t indent;     /* Of the record's first frame. */
    size_t dense_gaps; /* How many frames of the record have no blank line before them. */

    /* A line whose meaning depends on the next: a number with no stack, or a first shallow line. */
    struct buffer held;
    uint64_t held_line;
};

static void add_keys(struct parser *parser, struct span keys, uint64_t line_number) {
    while (keys.size)
        counted_stack_add_root(&parser->record, indented_line_cut_column(&keys), line_number);
}

/* Blank lines part DTrace's two stacks. Elsewhere they may hide the loss of a count. */
static void check_parts(struct parser *parser) {
    struct counted_stack *record = &parser->record;
    if (record->parts > (parser->is_dtrace ? 2 : 1) && parser->dense_gaps)
        counted_stack_spoil(record, record->first_line,
                            "a blank line splits a stack, or a count is missing");
    else if (!parser->dense_gaps)
        record->parts = 1;
}

static struct error *end_record(struct parser *parser, const struct indented_line *line) {
    struct counted_stack *record = &parser->record;
    if (record->printed.count)
        parser->keys_lead = record->roots.count > 0;
    add_keys(parser, line->keys, parser->line);
    check_parts(parser);
    if (parser->event == NO_ID) {
        bool off_cpu = parser->unit && strcmp(parser->unit, "us") == 0;
        parser->event =
            collector_event(record->collector, off_cpu ? SPAN("off-cpu") : SPAN(""), parser->unit);
        if (off_cpu && collector_needs(record->collector)->counts)
            return error_create("these counts are microseconds of waiting; leave out --samples");
    }
    return counted_stack_end(record, parser->event, line->number);
}

/* A count is padded wider than a key such as a pid. */
static bool ends_in_int_key(const struct indented_line *line) {
    return (line->indent + line->text.size) % STRING_KEY_WIDTH == INT_KEY_WIDTH;
}

static bool is_dtrace_frame(const struct indented_line *line) {
    return line->kind == LINE_TEXT && line->indent >= DTRACE_FRAME_INDENT;
}

/* Notes the layout of a line that is about to become a frame. */
static void note_layout(struct parser *parser, const struct indented_line *line) {
    struct counted_stack *record = &parser->record;
    if (record->has_task)
        counted_stack_abandon(record);
    if (!record->printed.count)
        parser->indent = parser->dense_gaps = 0;
    else
        parser->dense_gaps += !record->part_ended;
    if (line->kind != LINE_TEXT)
        return;
    if (!parser->indent)
        parser->indent = line->indent;
    if (line->indent != parser->indent)
        counted_stack_spoil(record, parser->line, "a stack's frames are not indented alike");
}

static void parse_text(struct parser *parser, const struct indented_line *line, uint64_t number) {
    if (parser->is_dtrace && line->indent <= DTRACE_KEY_INDENT) {
        add_keys(parser, line->text, number);
        counted_stack_end_part(&parser->record);
        return;
    }
    if (is_dtrace_frame(line) && parser->after_count)
        damage_add(&parser->record.damage, number - 1,
                   "a number between two stacks was read as a count, but may be a key");
    parser->is_dtrace |= is_dtrace_frame(line);
    note_layout(parser, line);
    counted_stack_add_frame(&parser->record, line->text, number);
}

/* NEXT is the line after the held one, or NULL at the end of the text. */
static struct error *release_held(struct parser *parser, const struct indented_line *next) {
    struct indented_line held = indented_line_parse(buffer_span(&parser->held));
    if (next && next->kind == LINE_BLANK && (held.kind == LINE_TEXT || ends_in_int_key(&held)))
        return NULL;
    parser->held.size = 0;
    bool before_stack =
        next && next->kind == LINE_TEXT &&
        (is_dtrace_frame(next) || (held.kind == LINE_TEXT && next->indent > held.indent));
    if (before_stack) {
        parser->is_dtrace = true;
        add_keys(parser, held.text, parser->held_line);
    } else if (held.kind == LINE_TEXT) {
        parse_text(parser, &held, parser->held_line);
        if (parser->line > parser->held_line + 1)
            counted_stack_end_part(&parser->record);
    } else if (next || (parser->record.ended && !parser->keys_lead)) {
        return end_record(parser, &held);
    } else {
        counted_stack_spoil(&parser->record, parser->held_line,
                            "a number has no stack, as if the text were cut off");
    }
    return NULL;
}

/* The first party of a wakeup is the leaf and the second the root, as in BCC's folded output. */
static void parse_party(struct parser *parser, struct indented_line *line) {
    struct counted_stack *record = &parser->record;
    bool is_first = !record->printed.count || record->has_task;
    /* Only offwaketime, which prints the waker first, adds a pid. */
    bool may_have_pid = is_first == span_starts(line->text, SPAN("waker:"));
    struct span comm = line->task.comm;
    uint64_t pid;
    if (may_have_pid && span_to_decimal(span_cut_last_word(&comm), &pid) && comm.size)
        line->task = (struct task){.comm = span_trim(comm), .pid = (int32_t)pid, .has_pid = true};
    if (!is_first) {
        counted_stack_set_task(record, &line->task, parser->line);
        return;
    }
    note_layout(parser, line);
    counted_stack_add_command(record, line->task.comm, parser->line);
}

static void parse_heading(struct parser *parser, const struct indented_line *line) {
    if (parser->record.ended)
        counted_stack_abandon(&parser->record);
    counted_stack_clear(&parser->record);
    if (line->unit || span_starts(line->text, SPAN("Tracing "))) {
        parser->unit = line->unit;
        parser->event = NO_ID;
        parser->is_dtrace = false;
    }
}

static struct error *parse_number(struct parser *parser, const struct indented_line *line) {
    if (parser->is_dtrace && ends_in_int_key(line) && parser->indent >= DTRACE_FRAME_INDENT) {
        add_keys(parser, line->text, parser->line);
        counted_stack_end_part(&parser->record);
        return NULL;
    }
    if (line->keys.size && !parser->is_dtrace)
        counted_stack_spoil(&parser->record, parser->line, "other text comes before a count");
    return end_record(parser, line);
}

static struct error *take_line(struct parser *parser, struct indented_line *line) {
    struct counted_stack *record = &parser->record;
    switch (line->kind) {
    case LINE_BLANK:
        counted_stack_end_part(record);
        if (record->spoiled && !parser->is_dtrace)
            counted_stack_clear(record);
        break;
    case LINE_HEADING:
        parse_heading(parser, line);
        break;
    case LINE_OTHER:
        if (record->first_line)
            counted_stack_spoil(record, parser->line, "other text interrupts a stack");
        else
            counted_stack_skip_line(record, line->text, parser->line);
        break;
    case LINE_TEXT:
        parse_text(parser, line, parser->line);
        break;
    case LINE_NUMBER:
        return parse_number(parser, line);
    case LINE_NO_COUNT:
        counted_stack_spoil(record, parser->line, "a value is not a count; use count() or sum()");
        counted_stack_clear(record);
        break;
    case LINE_TASK:
        if (record->has_task)
            counted_stack_abandon(record);
        counted_stack_set_task(record, &line->task, parser->line);
        break;
    case LINE_PARTY:
        parse_party(parser, line);
        break;
    case LINE_SPACE_END:
    case LINE_WAKER_END:
        note_layout(parser, line);
        counted_stack_add_mark(record, line->kind == LINE_WAKER_END ? SPAN("--") : SPAN("-"),
                               parser->line);
        break;
    }
    return NULL;
}

static struct error *parse_line(struct parser *parser, struct span text, bool unfinished) {
    struct indented_line line = indented_line_parse(text);
    if (parser->held.size)
        TRY(release_held(parser, &line));
    if (unfinished && line.kind == LINE_NUMBER)
        damage_add(&parser->record.damage, parser->line,
                   "the last line has no newline, and may be cut off");
    bool may_be_key =
        line.kind == LINE_NUMBER ||
        (line.kind == LINE_TEXT && line.indent == DTRACE_KEY_INDENT && !parser->is_dtrace);
    bool holds = may_be_key && !parser->record.first_line;
    if (holds) {
        buffer_add(&parser->held, text);
        parser->held_line = parser->line;
    } else {
        TRY(take_line(parser, &line));
    }
    parser->after_count = !holds && line.kind == LINE_NUMBER && !parser->record.first_line;
    return NULL;
}

struct error *stack_counts_read(struct input *input, struct collector *collector) {
    const char *refusal = stack_counts_refusal(input_peek(input, FIRST_PROBE_SIZE));
    if (refusal)
        return error_create("%s", refusal);
    struct parser parser = {.record.collector = collector, .event = NO_ID};
    struct line_reader lines = {.chunker.input = input};
    struct error *error = NULL;
    for (struct span line; !error && line_reader_next(&lines, &line);) {
        parser.line = lines.number;
        error = parse_line(&parser, line, lines.unfinished);
    }
    if (!error && parser.held.size)
        error = release_held(&parser, NULL);
    buffer_deinit(&parser.held);
    return counted_stack_finish(&parser.record, &lines, error);
}
