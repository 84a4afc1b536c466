#include "collapse/readers/perf_script/stack_lines.h"

#include "collapse/readers/perf_script/short_stacks.h"

enum { FRAMES_AT_ONCE = 32 };

static struct span peek_line(struct span text) {
    return span_cut(&text, '\n');
}

/* -F +srcline puts `  file.c:12` under each frame. */
static bool starts_as_source(struct span text) {
    return span_eat(&text, SPAN("  ")) && text.size && !is_blank(text.data[0]);
}

static bool is_source_line(const struct script_batch *batch, struct span line) {
    struct heading heading;
    return starts_as_source(line) && !shape_is_frame(line) &&
           !shape_is_sure_heading(batch->shape, line, &heading);
}

struct span stack_lines_with_source(struct script_batch *batch, struct span frame,
                                    struct span *text) {
    if (!text->size || text->data[0] != ' ' || !is_source_line(batch, peek_line(*text)))
        return frame;
    batch->lines++;
    return span_between(frame.data, span_end(span_cut(text, '\n')));
}

/* For a line that does not start with a tab: some old files and all editors lose it. */
static bool continues_stack(const struct script_batch *batch, struct span line) {
    struct heading heading;
    return shape_is_frame(line) && !frame_line_is_trailer(line) &&
           !shape_is_sure_heading(batch->shape, line, &heading);
}

/* Whether the text's last line, which has no newline, lacks the dso that frames had so far. */
static bool is_cut_frame(const struct script_batch *batch, struct span line) {
    return !frame_line_has_dso(line) && (batch->shape->has_dsos || span_search(line, SPAN(" (/")) ||
                                         span_search(line, SPAN(" ([")));
}

/* Whether a line that is no frame is damage in the middle of a stack that goes on. */
static bool interrupts_stack(const struct script_batch *batch, struct span line, struct span rest) {
    struct heading heading;
    return span_starts(rest, SPAN("\t")) && !shape_is_sure_heading(batch->shape, line, &heading) &&
           !(heading.fields & (FIELD_TID | FIELD_EVENT)) &&
           !shape_is_heading(batch->shape, line, &heading);
}

/* The reading of one stack. */
struct reading {
    struct script_batch *batch;
    struct span rest;
    uint32_t single; /* How many of the last lines are each a frame by itself. */
    bool has_ended;
};

/* The frame that was added last is that of the lines from FIRST to the last that was taken. */
static void remember_frame(struct script_batch *batch, uint64_t first) {
    if (batch->lines <= batch->index.count)
        known_lines_add(&batch->memory->known, &batch->index,
                        (struct line_range){(uint32_t)first, (uint32_t)batch->lines},
                        &VECTOR_LAST(batch->frames), 1);
}

/* The plain way: parses the next frame, or finds that the stack has ended. */
static void parse_frame(struct reading *reading) {
    struct script_batch *batch = reading->batch;
    struct span rest = reading->rest, line = span_cut(&rest, '\n');
    bool is_blank_line = !span_trim_end(line).size;
    bool is_frame = !is_blank_line && (line.data[0] == '\t' || continues_stack(batch, line));
    reading->has_ended = is_blank_line || (!is_frame && !interrupts_stack(batch, line, rest));
    if (reading->has_ended)
        return;
    bool cut = span_end(line) == span_end(reading->rest) && is_cut_frame(batch, line);
    uint64_t first = batch->lines++;
    uint32_t single = reading->single;
    line = stack_lines_with_source(batch, line, &rest);
    reading->rest = rest;
    reading->single = 0;
    if (!is_frame || cut || !frame_ids_add(&batch->memory->frame_ids, line, &batch->frames)) {
        script_batch_add_damage(batch, cut ? "the text ends inside a frame"
                                           : "not a frame, in the middle of a call stack");
        return;
    }
    batch->good_lines++;
    if (!frame_ids_may_remember(&batch->memory->frame_ids))
        return;
    remember_frame(batch, first);
    reading->single = batch->lines == first + 1 ? single + 1 : 0;
}

/* Makes a query for each line that may be one of the next frames, with its source line. */
static size_t list_frames(const struct line_index *index, struct line_range lines,
                          struct lines_query *queries) {
    size_t count = 0;
    char next;
    do {
        next = *line_index_start(index, lines.first + 1);
        queries[count].lines = (struct line_range){lines.first, lines.first + 1};
        lines.first++;
        if (next == ' ' && starts_as_source(line_index_rest(index, lines.first)) &&
            (queries[count].lines.end = ++lines.first) < lines.end)
            next = *line_index_start(index, lines.first);
    } while (++count < FRAMES_AT_ONCE && lines.first < lines.end && is_blank(next));
    return count;
}

static void take_known_frame(struct reading *reading, const struct lines_query *query) {
    struct script_batch *batch = reading->batch;
    *VECTOR_PUSH(batch->frames) = query->found->frames[0];
    batch->good_lines++;
    batch->lines = query->lines.end;
    reading->single = query->lines.end == query->lines.first + 1 ? reading->single + 1 : 0;
    reading->rest = line_index_rest(&batch->index, batch->lines);
}

/* Takes frames until the stack ends or reaches the line END, which is in the index. */
static void parse_frames(struct reading *reading, uint32_t end) {
    struct script_batch *batch = reading->batch;
    while (batch->lines < end && !reading->has_ended) {
        struct lines_query queries[FRAMES_AT_ONCE];
        size_t count =
            list_frames(&batch->index, (struct line_range){(uint32_t)batch->lines, end}, queries);
        known_lines_find(&batch->memory->known, &batch->index, queries, count);
        for (size_t i = 0; i < count && queries[i].lines.first == batch->lines; i++) {
            const struct known_frames *found = queries[i].found;
            if (found && found->count == 1 && !frame_ids_awaits_frame(&batch->memory->frame_ids))
                take_known_frame(reading, &queries[i]);
            else
                parse_frame(reading);
        }
    }
}

static void take_tail(struct reading *reading, const struct stack_tail *tail, uint32_t count) {
    struct script_batch *batch = reading->batch;
    stack_tail_copy(tail, count, &batch->frames);
    batch->lines += count;
    batch->good_lines += count;
    reading->single += count;
    reading->rest = line_index_rest(&batch->index, batch->lines);
}

/* The usual case, in which the stack probably is all the lines up to a blank one. */
static void parse_to_blank(struct reading *reading, struct stack_tail *tail,
                           struct line_range stack) {
    struct script_batch *batch = reading->batch;
    uint32_t repeated = stack_tail_find(tail, &batch->index, stack);
    parse_frames(reading, repeated);
    if (batch->lines == repeated && !frame_ids_awaits_frame(&batch->memory->frame_ids))
        take_tail(reading, tail, stack.end - repeated);
    parse_frames(reading, stack.end);
    if (batch->lines != stack.end)
        return;
    reading->has_ended = true;
    *tail = (struct stack_tail){{stack.end - reading->single, stack.end}, batch->frames.count};
    if (reading->single == stack.end - stack.first)
        short_stacks_remember(batch, stack);
}

void stack_lines_parse(struct script_batch *batch, struct stack_tail *tail, struct span *text) {
    struct reading reading = {.batch = batch, .rest = *text};
    uint32_t blank = line_index_blank(&batch->index, batch->lines);
    if (blank != NO_ID)
        parse_to_blank(&reading, tail, (struct line_range){(uint32_t)batch->lines, blank});
    else if (batch->index.count)
        parse_frames(&reading, batch->index.count - 1);
    while (!reading.has_ended)
        parse_frame(&reading);
    *text = reading.rest;
}
