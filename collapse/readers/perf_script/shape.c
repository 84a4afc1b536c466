#include "collapse/readers/perf_script/shape.h"

#include "collapse/readers/perf_script/frame_line.h"
#include "lib/profile/profile.h"

enum { ADDRESS_COLUMNS = 16 };

static bool has(const struct heading *heading, unsigned fields) {
    return (heading->fields & fields) == fields;
}

/* A command may be empty, and only some events have periods. */
static unsigned telling_fields(unsigned fields) {
    return fields & ~(unsigned)(FIELD_COMM | FIELD_PERIOD);
}

bool shape_is_comment(struct span line) {
    return span_starts(line, SPAN("#"));
}

bool shape_is_trace_error(struct span line) {
    return span_starts(span_trim_start(line), SPAN("instruction trace error type "));
}

bool shape_continues_record(struct span line) {
    /* `[0/net: 4/0xf0000000, 1/uts: ...`, and on the next line ` 4/user: ...]`. */
    if (span_eat(&line, SPAN("\t\t[")) || span_eat(&line, SPAN("\t\t ")))
        return span_all(span_cut(&line, '/'), is_digit) && span_search(line, SPAN(": "));
    return span_starts(line, SPAN("            Old bytes:")) ||
           span_starts(line, SPAN("            New bytes:"));
}

bool shape_is_metric(struct span line, const struct heading *heading) {
    return span_starts(line, SPAN("\tmetric: ")) ||
           (span_equal(heading->event, SPAN("metric")) && span_search(line, SPAN("\tmetric: ")));
}

bool shape_is_frame(struct span line) {
    struct span rest = span_trim_end(line), word = span_cut_word(&rest);
    uint64_t address;
    if (!span_to_hex(word, &address))
        return false;
    return line.data[0] == '\t' || span_end(word) - line.data >= ADDRESS_COLUMNS ||
           span_last(rest) == ')' || span_search(rest, SPAN("+0x"));
}

bool shape_is_timed(struct span line, const struct heading *heading) {
    bool commented = span_starts(line, SPAN("# "));
    return has(heading, FIELD_TIME) && (!commented || has(heading, FIELD_TID | FIELD_EVENT));
}

bool shape_is_heading(const struct shape *shape, struct span line, const struct heading *heading) {
    if (shape->headless || span_starts(line, SPAN("# ")) || span_equal(span_trim(line), SPAN("#")))
        return false;
    return telling_fields(heading->fields) == telling_fields(shape->fields);
}

bool shape_is_sure_heading(const struct shape *shape, struct span line, struct heading *heading) {
    heading_parse(line, heading);
    if (shape_is_timed(line, heading))
        return true;
    if (!shape_is_heading(shape, line, heading))
        return false;
    if (has(heading, FIELD_COMM | FIELD_TID | FIELD_EVENT))
        return true;
    return shape->flat && (telling_fields(heading->fields) || heading_frame(heading).size);
}

size_t shape_cut(struct span lines, const void *shape) {
    size_t seen = 0;
    bool next_is_flush = false; /* The line below this one is not indented, so it is no frame. */
    for (struct span rest = span_head(lines, lines.size - 1); rest.size; seen++) {
        const char *newline = span_find_last(rest, '\n');
        struct span line = newline ? span_between(newline + 1, span_end(rest)) : rest;
        struct heading heading;
        if (!shape_has_sure_headings(shape) &&
            (!span_trim_end(line).size || (next_is_flush && frame_line_is_trailer(line))))
            return (size_t)(span_end(line) + 1 - lines.data);
        next_is_flush = line.size && !is_blank(line.data[0]);
        if (line.data[0] != '\t' && shape_is_sure_heading(shape, line, &heading))
            return line.data > lines.data || seen <= 2 * MAX_FRAMES + 2
                       ? (size_t)(line.data - lines.data)
                       : lines.size;
        rest = span_between(lines.data, newline ? newline : lines.data);
    }
    /* So many lines are no sample that could be accepted, and must not pile up in memory. */
    return seen > 2 * MAX_FRAMES + 2 ? lines.size : 0;
}
