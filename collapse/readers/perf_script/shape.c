#include "collapse/readers/perf_script/shape.h"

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

bool shape_is_frame(struct span line) {
    struct span rest = span_trim_end(line), word = span_cut_word(&rest);
    uint64_t address;
    if (!span_to_hex(word, &address))
        return false;
    return line.data[0] == '\t' || span_end(word) - line.data >= ADDRESS_COLUMNS ||
           span_last(rest) == ')' || span_search(rest, SPAN("+0x"));
}

static bool is_timed(struct span line, const struct heading *heading) {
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
    if (is_timed(line, heading))
        return true;
    if (!shape_is_heading(shape, line, heading))
        return false;
    if (has(heading, FIELD_COMM | FIELD_TID | FIELD_EVENT))
        return true;
    return shape->flat && (telling_fields(heading->fields) || heading_frame(heading).size);
}

/* Without a time or a call stack, only perf's padding tells a sample from any other text. */
static bool is_flat_sample(struct span line, const struct heading *heading) {
    if (has(heading, FIELD_TID | FIELD_EVENT))
        return span_starts(line, SPAN(" ")) || !span_trim(heading->rest).size ||
               heading_frame(heading).size;
    if (heading_frame(heading).size)
        return span_starts(heading->rest, SPAN("  ")) || span_starts(heading->rest, SPAN(" ffff"));
    bool padded = span_ends(line, SPAN(" ")) || span_ends(line, SPAN(" \r"));
    struct span comm = heading->task.comm;
    if (!comm.size)
        return padded && heading->fields && !span_trim(heading->rest).size;
    return padded && span_end(comm) - line.data == ADDRESS_COLUMNS && line.data[0] == ' ';
}

struct survey {
    struct shape timed, stacked, flat;
    unsigned timed_count, stacked_count, flat_count, frames, others;
};

static void count_as(struct shape *shape, unsigned *count, const struct heading *heading) {
    if (!(*count)++)
        shape->fields = heading->fields;
}

static void survey_line(struct survey *survey, struct span line, struct span next,
                        bool after_blank) {
    struct heading heading;
    if (line.data[0] == '\t' && shape_is_frame(line)) {
        survey->frames++;
        return;
    }
    heading_parse(line, &heading);
    bool comment = span_starts(line, SPAN("# ")) || span_equal(span_trim(line), SPAN("#"));
    bool stacked = shape_is_frame(next) && (next.data[0] == '\t' || line.data[0] != ' ');
    if (is_timed(line, &heading) &&
        (has(&heading, FIELD_EVENT) || stacked || !span_find(line, ';')))
        count_as(&survey->timed, &survey->timed_count, &heading);
    else if (comment)
        return;
    else if (stacked && after_blank && (next.data[0] == '\t' || !shape_is_frame(line)))
        count_as(&survey->stacked, &survey->stacked_count, &heading);
    else if (is_flat_sample(line, &heading))
        count_as(&survey->flat, &survey->flat_count, &heading);
    else if (shape_is_frame(line))
        survey->frames++;
    else
        survey->others += !span_starts(line, SPAN("  "));
}

bool shape_detect(struct shape *shape, struct span start, bool whole) {
    struct survey survey = {.flat.flat = true};
    const char *last_newline = span_find_last(start, '\n');
    if (!whole)
        start = span_between(start.data, last_newline ? last_newline : start.data);
    for (bool after_blank = true; start.size;) {
        struct span line = span_cut(&start, '\n'), rest = start;
        bool blank = !span_trim(line).size;
        if (!blank)
            survey_line(&survey, line, span_cut(&rest, '\n'), after_blank);
        after_blank = blank || shape_is_comment(line) || line.data[0] == '\t';
    }
    unsigned headings = survey.timed_count + survey.stacked_count + survey.flat_count;
    *shape = survey.timed_count     ? survey.timed
             : survey.stacked_count ? survey.stacked
             : survey.flat_count    ? survey.flat
                                    : (struct shape){.headless = true};
    return headings + survey.frames > 0 && headings + survey.frames >= survey.others;
}

size_t shape_cut(struct span lines, const void *shape) {
    size_t seen = 0;
    for (struct span rest = span_head(lines, lines.size - 1); rest.size; seen++) {
        const char *newline = span_find_last(rest, '\n');
        struct span line = newline ? span_between(newline + 1, span_end(rest)) : rest;
        struct heading heading;
        if (!span_trim_end(line).size && !shape_has_sure_headings(shape))
            return (size_t)(span_end(line) + 1 - lines.data);
        if (line.data[0] != '\t' && shape_is_sure_heading(shape, line, &heading))
            return line.data > lines.data || seen <= 2 * MAX_FRAMES + 2
                       ? (size_t)(line.data - lines.data)
                       : lines.size;
        rest = span_between(lines.data, newline ? newline : lines.data);
    }
    /* So many lines are no sample that could be accepted, and must not pile up in memory. */
    return seen > 2 * MAX_FRAMES + 2 ? lines.size : 0;
}
