#include "collapse/readers/perf_script/survey.h"

#include "collapse/readers/perf_script/frame_line.h"
#include "lib/folded/folded_line.h"

/* Where a frame's address ends once an editor has made eight blanks of its tab. */
enum { ADDRESS_COLUMNS = 16, EXPANDED_ADDRESS_COLUMNS = 24, PERIOD_WIDTH = 11 };

/* The headings of one kind, and the fields of the first. */
struct tally {
    unsigned count;
    unsigned fields;
};

struct survey {
    struct tally timed, stacked, flat;
    unsigned frames, frames_with_dso, frames_without_dso, others;
    unsigned
        side_records; /* These show an event even where samples do not, so they give no shape. */
    bool may_start_sample; /* The line before is blank, or ends a sample in some other way. */
    bool is_in_stack;
    bool lacks_blank_lines;
    bool may_be_source; /* The line before has a frame. */
};

static void count_heading(struct tally *tally, const struct heading *heading) {
    if (!tally->count++)
        tally->fields = heading->fields;
}

static bool is_lower_hex_digit(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

static bool is_indented_frame(struct span line) {
    struct span rest = line, address = span_cut_word(&rest);
    return span_starts(line, SPAN("\t")) ||
           (span_end(address) - line.data == EXPANDED_ADDRESS_COLUMNS &&
            span_starts(line, SPAN("        ")));
}

/* perf writes no 0x and no capitals, and an unpadded word such as `add` or `cc` proves nothing. */
static bool is_convincing_frame(struct span line) {
    struct span rest = line, address = span_cut_word(&rest);
    return shape_is_frame(line) && span_all(address, is_lower_hex_digit) &&
           (span_end(address) - line.data >= ADDRESS_COLUMNS || !span_all(address, is_letter) ||
            frame_line_has_dso(line));
}

/* Without a time or a call stack, only perf's padding tells a sample from any other text. */
static bool is_flat_sample(struct span line, const struct heading *heading) {
    struct span frame = heading_frame(heading), rest = span_trim(heading->rest);
    if ((heading->fields & FIELD_TID) && (heading->fields & FIELD_EVENT))
        return span_starts(line, SPAN(" ")) || !rest.size || frame.size;
    bool has_comm = heading->fields & FIELD_COMM;
    if (has_comm && !heading_has_padded_comm(heading, line))
        return false;
    if (frame.size)
        return span_starts(heading->rest, SPAN("  ")) ||
               span_starts(heading->rest, SPAN(" ffff")) || span_starts(rest, SPAN("/"));
    bool ends_in_blank = span_ends(line, SPAN(" ")) || span_ends(line, SPAN(" \r"));
    if (has_comm)
        return ends_in_blank || heading->fields != FIELD_COMM;
    return ends_in_blank && heading->fields && !rest.size;
}

/* A log's line may hold a number and a colon too, so a time alone is not enough. */
static bool is_timed_sample(struct span line, const struct heading *heading, bool has_stack) {
    if (!shape_is_timed(line, heading))
        return false;
    if (has_stack || (heading->fields & FIELD_EVENT))
        return true;
    return !span_find(line, ';') &&
           ((heading->fields & (FIELD_TID | FIELD_CPU)) || !(heading->fields & FIELD_COMM) ||
            heading_has_padded_comm(heading, line));
}

static void count_dso(struct survey *survey, struct span frame) {
    survey->may_be_source = true;
    if (frame_line_has_dso(frame))
        survey->frames_with_dso++;
    else
        survey->frames_without_dso++;
}

static void count_frame(struct survey *survey, struct span line) {
    survey->frames++;
    survey->is_in_stack = true;
    survey->may_start_sample = is_indented_frame(line);
    count_dso(survey, line);
}

static void end_sample(struct survey *survey) {
    survey->may_start_sample = true;
    survey->may_be_source = survey->is_in_stack = false;
}

static void count_sample(struct survey *survey, struct tally *tally,
                         const struct heading *heading) {
    count_heading(tally, heading);
    survey->lacks_blank_lines |= survey->is_in_stack;
    if (heading_frame(heading).size)
        count_dso(survey, frame_line_without_trailer(heading_frame(heading)));
}

static void survey_line(struct survey *survey, struct span line, struct span next) {
    bool may_start_sample = survey->may_start_sample, may_be_source = survey->may_be_source;
    survey->may_start_sample = shape_is_comment(line) || line.data[0] == '\t';
    survey->may_be_source = false;
    if (is_indented_frame(line) && is_convincing_frame(line)) {
        count_frame(survey, line);
        return;
    }
    if (survey->is_in_stack && may_start_sample && !is_indented_frame(next) &&
        frame_line_is_trailer(line)) {
        end_sample(survey);
        return;
    }
    struct heading heading;
    heading_parse(line, &heading);
    if (shape_is_metric(line, &heading) ||
        (!(heading.fields & FIELD_TIME) && span_starts(heading.event, SPAN("PERF_RECORD_")))) {
        survey->side_records++;
        end_sample(survey);
        return;
    }
    bool comment = span_starts(line, SPAN("# ")) || span_equal(span_trim(line), SPAN("#"));
    bool has_stack = is_convincing_frame(next) && (is_indented_frame(next) || line.data[0] != ' ');
    bool is_source =
        may_be_source && span_starts(line, SPAN("  ")) && line.size > 2 && !is_blank(line.data[2]);
    if (is_timed_sample(line, &heading, has_stack))
        count_sample(survey, &survey->timed, &heading);
    else if (comment || (is_source && !is_flat_sample(line, &heading) && !shape_is_frame(line)))
        return;
    else if (has_stack && may_start_sample && (is_indented_frame(next) || !shape_is_frame(line)))
        count_heading(&survey->stacked, &heading);
    else if (is_flat_sample(line, &heading))
        count_sample(survey, &survey->flat, &heading);
    else if (is_convincing_frame(line))
        count_frame(survey, line);
    else if ((may_be_source || may_start_sample) && survey->frames && frame_line_is_trailer(line))
        end_sample(survey);
    else
        /* After a timed heading, indented lines may be its payload. */
        survey->others += !survey->timed.count || !span_starts(line, SPAN("  "));
}

/* Whether a line that ends in a number has the columns or the time that only perf would give it. */
static bool has_perf_columns(struct span line, const struct folded_line *folded) {
    struct heading heading;
    heading_parse(line, &heading);
    return !span_find(line, ';') &&
           (is_blank(line.data[0]) || (heading.fields & FIELD_TIME) ||
            (heading.fields & FIELD_EVENT && heading.fields & FIELD_TID) ||
            ((heading.fields & FIELD_PERIOD) && folded->count_text.size == PERIOD_WIDTH));
}

/* Text whose every line is a stack and a count is folded, unless perf could have padded them all.
 */
static bool is_folded_text(struct span text) {
    struct buffer scratch = {0};
    bool all_folded = true, all_perf = true;
    while (text.size && all_folded) {
        struct span line = span_cut(&text, '\n');
        struct folded_line folded;
        enum folded_kind kind = folded_line_parse(line, &folded, &scratch);
        if (kind == FOLDED_NOTHING || kind == FOLDED_HEADER)
            continue;
        all_folded = kind == FOLDED_DATA && folded.text.size;
        all_perf = all_perf && all_folded && has_perf_columns(line, &folded);
    }
    buffer_deinit(&scratch);
    return all_folded && !all_perf;
}

/* Some timed samples with stacks, and nothing else, leave no doubt that more lines could remove. */
static bool is_settled(const struct survey *survey) {
    enum { ENOUGH_SAMPLES = 8 };
    return survey->timed.count >= ENOUGH_SAMPLES && survey->frames >= ENOUGH_SAMPLES &&
           !survey->others;
}

bool survey_shape(struct shape *shape, struct span start, bool whole) {
    struct survey survey = {.may_start_sample = true};
    const char *last_newline = span_find_last(start, '\n');
    if (!whole)
        start = span_between(start.data, last_newline ? last_newline : start.data);
    for (struct span rest = start; rest.size && !is_settled(&survey);) {
        struct span line = span_cut(&rest, '\n'), after = rest;
        if (!span_trim(line).size || shape_is_trace_error(line) || shape_continues_record(line) ||
            span_starts(line, SPAN("PERF_RECORD_"))) {
            end_sample(&survey);
        } else {
            survey_line(&survey, line, span_cut(&after, '\n'));
        }
    }
    unsigned may_be_cut = whole && span_last(start) != '\n'; /* How many of the frames. */
    unsigned headings = survey.timed.count + survey.stacked.count + survey.flat.count;
    *shape = (struct shape){
        .fields = survey.timed.count     ? survey.timed.fields
                  : survey.stacked.count ? survey.stacked.fields
                                         : survey.flat.fields,
        .flat = survey.flat.count && survey.flat.count == headings,
        .headless = !headings,
        .lacks_blank_lines = survey.lacks_blank_lines,
        .has_stacks = survey.frames > 0,
        .has_dsos = survey.frames_with_dso && survey.frames_without_dso <= may_be_cut,
    };
    unsigned evidence = headings + survey.frames + (whole ? survey.side_records : 0);
    return evidence && evidence >= survey.others && !is_folded_text(start);
}
