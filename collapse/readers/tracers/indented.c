#include "collapse/readers/tracers/indented.h"

#include "collapse/readers/tracers/counted_stack.h"

/* DTrace indents a key that is no stack by less than this. */
enum { FRAME_INDENT = 4 };

static bool parse_count(struct span line, uint64_t *count) {
    return span_starts(line, SPAN("  ")) && span_to_decimal(span_trim(line), count);
}

bool stack_counts_recognise(struct span start, bool whole) {
    (void)whole;
    for (struct span previous = SPAN(""); start.size;) {
        struct span line = span_cut(&start, '\n'), rest = start;
        uint64_t number;
        /* perf pads a lone address or thread id too, but never puts a blank line after one. */
        if (parse_count(line, &number) && span_starts(previous, SPAN("    ")) &&
            !span_all(span_trim(previous), is_hex_digit) && !span_trim(span_cut(&rest, '\n')).size)
            return true;
        previous = line;
    }
    return false;
}

/* BCC ends a stack with `-                comm (PID)`. */
static bool parse_task(struct span text, struct task *task) {
    uint64_t pid;
    struct span word = span_cut_last_word(&text);
    if (!span_eat(&text, SPAN("- ")) || !span_eat(&word, SPAN("(")) ||
        !span_eat_end(&word, SPAN(")")) || !span_to_decimal(word, &pid))
        return false;
    *task = (struct task){.comm = span_trim(text), .pid = (int32_t)pid, .has_pid = true};
    if (span_last(task->comm) == '\'')
        span_eat(&task->comm, SPAN("b'"));
    return true;
}

/* DTrace names the probe that fired: `  0  64091   :tick-60s`. */
static bool is_probe(struct span text) {
    struct span cpu = span_cut_word(&text), id = span_cut_word(&text);
    return span_all(cpu, is_digit) && span_all(id, is_digit) && span_find(text, ':');
}

static void parse_line(struct counted_stack *record, struct span line, uint64_t number) {
    struct span text = span_trim(line);
    struct task task = {.comm = text};
    if (!text.size || is_probe(text))
        return;
    if (parse_task(text, &task))
        counted_stack_set_task(record, &task, number);
    else if (text.data - line.data < FRAME_INDENT)
        counted_stack_add_label(record, text, number);
    else
        counted_stack_add_frame(record, text, number);
}

struct error *stack_counts_read(struct input *input, struct collector *collector) {
    struct counted_stack record = {.collector = collector};
    struct line_reader lines = {.chunker.input = input};
    struct error *error = NULL;
    bool off_cpu = false;
    for (struct span line; !error && line_reader_next(&lines, &line);) {
        uint64_t count;
        span_eat(&line, SPAN("^C"));
        bool is_count = parse_count(line, &count);
        if (lines.unfinished && (is_count || !span_trim(line).size))
            damage_add(&record.damage, lines.number,
                       "the last line has no newline, and may be cut off");
        if (is_count)
            error =
                counted_stack_end(&record,
                                  collector_event(collector, off_cpu ? SPAN("off-cpu") : SPAN(""),
                                                  off_cpu ? "us" : "samples"),
                                  count);
        else if (span_starts(line, SPAN(" ")))
            parse_line(&record, line, lines.number);
        else
            off_cpu |= span_starts(line, SPAN("Tracing ")) && span_search(line, SPAN("time (us)"));
    }
    return counted_stack_finish(&record, &lines, error);
}
