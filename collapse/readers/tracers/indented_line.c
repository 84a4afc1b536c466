#include "collapse/readers/tracers/indented_line.h"

enum { TAB_WIDTH = 8 };

struct span indented_line_cut_column(struct span *rest) {
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\t' &&
           !(rest->data[size] == ' ' && size + 1 < rest->size && is_blank(rest->data[size + 1])))
        size++;
    struct span column = span_head(*rest, size);
    *rest = span_trim_start(span_skip(*rest, size));
    return column;
}

/* A tick of a second or more only ends a script, which may as well have summed bytes or time. */
static bool is_sampling_probe(struct span name) {
    if (span_eat(&name, SPAN("profile-")))
        return true;
    return span_eat(&name, SPAN("tick-")) &&
           (span_all(name, is_digit) || span_ends(name, SPAN("hz")) ||
            span_ends(name, SPAN("ms")) || span_ends(name, SPAN("us")));
}

/* DTrace names the probe that fired: `  0  64091   :tick-60s`. */
static bool parse_probe(struct indented_line *line) {
    struct span rest = line->text, cpu = span_cut_word(&rest), id = span_cut_word(&rest);
    if (span_equal(cpu, SPAN("CPU")) && span_equal(id, SPAN("ID")))
        return true;
    struct span probe = span_cut_word(&rest);
    if (!span_all(cpu, is_digit) || !span_all(id, is_digit) || !span_find(probe, ':'))
        return false;
    span_cut(&probe, ':');
    line->unit = is_sampling_probe(probe) ? "samples" : NULL;
    return true;
}

static bool parse_heading(struct indented_line *line) {
    struct span text = line->text;
    if (span_starts(text, SPAN("Sampling at "))) {
        line->unit = "samples";
    } else if (span_eat(&text, SPAN("dtrace: description '"))) {
        span_eat(&text, SPAN("profile:::"));
        line->unit = span_starts(text, SPAN("profile-")) ? "samples" : NULL;
    } else if (span_starts(text, SPAN("Tracing "))) {
        line->unit = span_search(text, SPAN(" functions for \"")) ? "events"
                     : span_search(text, SPAN("time (us)"))       ? "us"
                                                                  : NULL;
    } else {
        return parse_probe(line);
    }
    return true;
}

static bool parse_task(struct indented_line *line) {
    struct span comm = line->text, word = span_cut_last_word(&comm);
    bool dashed = span_eat(&comm, SPAN("- ")) || span_eat(&comm, SPAN("-\t"));
    uint64_t pid;
    if (!span_eat(&word, dashed ? SPAN("(") : SPAN("[")) ||
        !span_eat_end(&word, dashed ? SPAN(")") : SPAN("]")) || !span_to_decimal(word, &pid))
        return false;
    line->task = (struct task){.comm = span_trim(comm), .pid = (int32_t)pid, .has_pid = true};
    return true;
}

static enum line_kind parse_number(struct indented_line *line) {
    struct span keys = line->text, word = span_cut_last_word(&keys);
    /* DTrace pads its numbers, so one that follows a single space is part of a name. */
    if (keys.size && !span_ends(keys, SPAN("  ")) && !span_ends(keys, SPAN("\t")) &&
        !span_ends(keys, SPAN("\t ")))
        return LINE_TEXT;
    line->keys = span_trim(keys);
    if (span_to_decimal(word, &line->number))
        return LINE_NUMBER;
    span_eat(&word, SPAN("-"));
    return span_all(word, is_digit) ? LINE_NO_COUNT : LINE_TEXT;
}

static bool is_dashes(struct span word) {
    return span_equal(word, SPAN("-")) || span_equal(word, SPAN("--"));
}

static bool is_in_histogram(struct span text) {
    struct span rest = text, value = span_cut_word(&rest);
    if (span_equal(value, SPAN("<")) || span_equal(value, SPAN(">=")))
        value = span_cut_word(&rest);
    return span_search(text, SPAN("-- Distribution --")) ||
           (is_digit(span_last(value)) && span_starts(span_trim(rest), SPAN("|")));
}

static enum line_kind parse_kind(struct indented_line *line) {
    if (!line->text.size)
        return LINE_BLANK;
    if (parse_heading(line))
        return LINE_HEADING;
    if (!line->indent)
        return LINE_OTHER;
    struct span rest = line->text, word = span_cut_word(&rest);
    rest = span_trim(rest);
    if (is_dashes(word) && (!rest.size || is_dashes(rest)))
        return rest.size ? LINE_WAKER_END : LINE_SPACE_END;
    if (span_equal(word, SPAN("waker:")) || span_equal(word, SPAN("target:"))) {
        line->task.comm = rest;
        return LINE_PARTY;
    }
    if (parse_task(line))
        return LINE_TASK;
    return is_in_histogram(line->text) ? LINE_NO_COUNT : parse_number(line);
}

struct indented_line indented_line_parse(struct span text) {
    span_eat(&text, SPAN("^C"));
    struct indented_line line = {.text = span_trim(text)};
    for (const char *at = text.data; at < line.text.data; at++)
        line.indent += *at == '\t' ? TAB_WIDTH - line.indent % TAB_WIDTH : 1;
    line.kind = parse_kind(&line);
    return line;
}
