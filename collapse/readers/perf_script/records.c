#include "collapse/readers/perf_script/records.h"

#include "collapse/readers/perf_script/short_stacks.h"
#include "collapse/readers/perf_script/stack_lines.h"

enum { MOST_PAYLOAD_LINES = 256 };

/* These bound the memory of a worker's sums. */
enum { MOST_SUMS = 16 << 10, MOST_SUMMED_FRAMES = 256 << 10 };

static const char TOO_LARGE[] = "a period, time, id or count is too large";

static void parse_own_frame(struct script_batch *batch, const struct heading *heading,
                            struct span *text) {
    struct span frame = heading_frame(heading);
    if (!frame.size)
        return;
    struct span both = stack_lines_with_source(batch, frame, text);
    struct span bare = frame_line_without_trailer(frame);
    /* If there is a source line, the remaining fields follow that. */
    if (bare.size == frame.size && both.size > frame.size)
        bare = frame_line_without_numbers(both);
    frame_ids_add(&batch->memory->frame_ids, bare, &batch->frames);
}

/* A payload that quotes a program's data may hold any lines. They end where the stack starts. */
static void skip_payload_lines(struct script_batch *batch, struct span *text) {
    struct span rest = *text;
    for (unsigned lines = 0; rest.size && lines < MOST_PAYLOAD_LINES; lines++) {
        struct span from_here = rest, line = span_cut(&rest, '\n');
        struct heading heading;
        if (span_starts(line, SPAN("\t")) && shape_is_frame(line)) {
            batch->lines += lines;
            *text = from_here;
            return;
        }
        if (shape_is_sure_heading(batch->shape, line, &heading))
            return;
    }
}

static void parse_sample(struct script_batch *batch, const struct heading *heading,
                         struct span *text) {
    size_t start = batch->frames.count;
    uint64_t line = batch->lines;
    const char *next_line = text->data;
    frame_ids_start_stack(&batch->memory->frame_ids);
    if (heading->rest.size > 2 && shape_has_sure_headings(batch->shape) &&
        span_find(heading->event, ':'))
        skip_payload_lines(batch, text);
    const char *payload_end = text->data > next_line ? text->data - 1 : span_end(heading->rest);
    if (!batch->shape->flat || span_starts(*text, SPAN("\t")))
        stack_lines_parse(batch, script_batch_tail(batch, heading), text);
    if (batch->frames.count > start)
        batch->stacked++;
    else
        parse_own_frame(batch, heading, text);
    script_batch_add_sample(batch, heading, line, batch->frames.count - start)->heading.rest =
        span_between(heading->rest.data, payload_end);
    batch->after_sample = *text;
}

/* Passes over the sample that the heading starts. */
static void skip_sample(struct script_batch *batch, const struct heading *heading,
                        struct span *text, const char *cause) {
    size_t frames = batch->frames.count;
    uint64_t stacked = batch->stacked;
    script_batch_add_damage(batch, cause);
    parse_sample(batch, heading, text);
    batch->samples.count--;
    batch->frames.count = frames;
    stack_tail_forget(script_batch_tail(batch, heading));
    batch->stacked = stacked;
    batch->after_sample = SPAN("\n");
}

/* Whether the text's last line, a heading with no newline, lacks the frames that others have. */
static bool is_cut_heading(const struct script_batch *batch, const struct heading *heading) {
    return (batch->shape->has_dsos || batch->shape->has_stacks) &&
           !frame_line_has_dso(frame_line_without_trailer(heading_frame(heading)));
}

/* `PERF_RECORD_SWITCH OUT preempt`, `PERF_RECORD_FORK(PID:TID):(PID:TID)` and the like. */
static enum task_change change_of(struct heading *heading) {
    struct span event = heading->event, rest = heading->rest;
    if (span_starts(event, SPAN("PERF_RECORD_SWITCH")))
        return span_equal(span_cut_word(&rest), SPAN("IN"))        ? TASK_IN
               : span_equal(span_cut_word(&rest), SPAN("preempt")) ? TASK_PREEMPTED
                                                                   : TASK_OUT;
    bool is_fork = span_starts(event, SPAN("PERF_RECORD_FORK("));
    uint64_t tid;
    span_cut(&event, ':');
    if (!(is_fork || span_starts(heading->event, SPAN("PERF_RECORD_EXIT("))) ||
        !span_to_decimal(span_cut(&event, ')'), &tid) || tid > INT32_MAX)
        return TASK_SAMPLED;
    heading->task.tid = (int32_t)tid;
    return is_fork ? TASK_STARTED : TASK_ENDED;
}

/* The --show-*-events options print records that are not samples. */
static bool is_side_record(struct script_batch *batch, const struct heading *heading) {
    if (!span_starts(heading->event, SPAN("PERF_RECORD_")))
        return false;
    struct span rest = heading->rest, number = span_cut_last_word(&rest);
    uint64_t lost = 0;
    bool has_loss =
        span_starts(heading->event, SPAN("PERF_RECORD_LOST")) && span_all(number, is_digit);
    if (heading->has_overflow ||
        (has_loss && (!span_to_decimal(number, &lost) || lost > UINT64_MAX - batch->lost))) {
        script_batch_add_damage(batch, TOO_LARGE);
        return true;
    }
    batch->lost += lost;
    struct script_sample record = {.heading = *heading,
                                   .line = batch->lines,
                                   .count = 1,
                                   .weight = heading_weight(heading->fields, heading->period)};
    if (batch->memory->options.keeps_task_changes && (record.change = change_of(&record.heading)))
        *VECTOR_PUSH(batch->samples) = record;
    return true;
}

/* Commands often take turns, so each has a model of its own. */
static struct heading_model *model_for(struct script_batch *batch, struct span text) {
    uint32_t start = 0;
    if (text.size >= sizeof start)
        memcpy(&start, text.data, sizeof start);
    return &batch->models[start * HASH_MULTIPLIER >> (64 - MODEL_BITS)];
}

/* LINE is the heading's, and *TEXT is what follows it. */
static void start_sample(struct script_batch *batch, struct span line,
                         const struct heading *heading, struct span *text) {
    batch->good_lines++;
    if (heading->has_overflow) {
        skip_sample(batch, heading, text, TOO_LARGE);
    } else if (span_end(line) == text->data && is_cut_heading(batch, heading)) {
        skip_sample(batch, heading, text, "the text ends inside the first line of a sample");
    } else {
        heading_model_set(model_for(batch, line), line, heading);
        batch->last_heading = line;
        parse_sample(batch, heading, text);
    }
}

static void parse_record(struct script_batch *batch, struct span *text) {
    struct heading heading = {.task.comm = SPAN(""), .event = SPAN(""), .rest = SPAN("")};
    struct span rest = *text, line = span_cut(&rest, '\n');
    bool blank = !span_trim_end(line).size;
    if (!blank && batch->shape->headless && shape_is_frame(line) && !frame_line_is_trailer(line)) {
        uint64_t before = batch->lines;
        batch->last_heading = span_head(line, 0);
        parse_sample(batch, &heading, text);
        if (batch->lines > before)
            return;
    }
    batch->lines++;
    *text = rest;
    if (blank || shape_continues_record(line))
        return;
    span_eat(&line, SPAN("\xef\xbb\xbf"));
    if (shape_is_trace_error(line)) {
        batch->trace_errors++;
        return;
    }
    if (!batch->unmerged_line && span_search(line, SPAN("DEFERRED CALLCHAIN [cookie: ")))
        batch->unmerged_line = batch->lines;
    bool indented = span_starts(line, SPAN("\t"));
    bool sure = !indented && shape_is_sure_heading(batch->shape, line, &heading);
    if (span_starts(line, SPAN("PERF_RECORD_"))) {
        heading = (struct heading){.task.comm = SPAN(""), .rest = line};
        heading.event = span_cut_word(&heading.rest);
    }
    bool trailer = !sure && frame_line_is_trailer(line) && !span_starts(rest, SPAN("\t"));
    if (trailer || shape_is_metric(line, &heading) || is_side_record(batch, &heading))
        return;
    if (sure || (!indented && shape_is_heading(batch->shape, line, &heading))) {
        start_sample(batch, line, &heading, text);
    } else if (!shape_is_comment(line)) {
        script_batch_add_damage(batch, shape_is_frame(line)
                                           ? "a frame outside any sample"
                                           : "neither the start of a sample nor a frame");
    }
}

/* The usual case: a heading like an earlier one, its stack, and a blank line. */
static bool parse_usual_sample(struct script_batch *batch, struct span *text) {
    struct heading_model *model = model_for(batch, *text);
    if (!heading_model_fits(model, *text))
        return false;
    batch->good_lines++;
    batch->lines++;
    batch->last_heading = span_head(*text, model->line.size);
    *text = span_skip(*text, model->line.size + 1);
    if (!short_stacks_take(batch, model, text)) {
        struct heading heading;
        heading_model_parse(model, batch->last_heading.data, &heading);
        parse_sample(batch, &heading, text);
    }
    batch->lines += span_eat(text, SPAN("\n"));
    return true;
}

static enum script_end find_end(const struct script_batch *batch, struct span text) {
    if (span_find(batch->after_sample, '\n'))
        return END_WHOLE;
    size_t last = batch->samples.count - 1;
    while (batch->samples.items[last].change != TASK_SAMPLED)
        last--;
    const struct script_sample *sample = &batch->samples.items[last];
    struct span frame = frame_line_without_trailer(heading_frame(&sample->heading));
    if (sample->depth > (frame.size > 0))
        return END_IN_STACK;
    if (span_last(text) != '\n' && !batch->after_sample.size) {
        bool has_source = span_end(batch->last_heading) < span_end(text);
        return !has_source && frame_line_has_dso(frame) ? END_WHOLE : END_IN_LINE;
    }
    return frame.size || heading_has_padded_comm(&sample->heading, batch->last_heading)
               ? END_WHOLE
               : END_AT_HEADING;
}

void records_parse(struct script_batch *batch, struct span text) {
    batch->samples.count = batch->frames.count = 0;
    batch->lines = batch->good_lines = batch->stacked = batch->lost = batch->trace_errors = 0;
    batch->unmerged_line = 0;
    batch->after_sample = SPAN("\n");
    batch->damage = (struct damage){0};
    batch->ahead.next = batch->ahead.count = 0;
    line_index_fill(&batch->index, text);
    known_lines_make_room(&batch->memory->known);
    for (size_t i = 0; i < ARRAY_SIZE(batch->models); i++)
        batch->models[i].line.size = 0;
    for (size_t i = 0; i < TAILS; i++)
        stack_tail_forget(&batch->tails[i]);
    for (struct span rest = text; rest.size;)
        if (!parse_usual_sample(batch, &rest))
            parse_record(batch, &rest);
    batch->end = find_end(batch, text);
    if (batch->memory->sums.list.count > MOST_SUMS ||
        batch->memory->sums.frames.count > MOST_SUMMED_FRAMES)
        script_batch_release_sums(batch);
}
