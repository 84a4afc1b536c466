#include "collapse/readers/perf_script/stack_lines.h"

enum { FRAMES_AT_ONCE = 32 };

/* Longer stacks seldom come again, and stack_tail.h is for them; see node.txt in `make bench`. */
enum { LONGEST_SHORT_STACK = 2048 };

static struct span peek_line(struct span text) {
    return span_cut(&text, '\n');
}

/* -F +srcline puts `  file.c:12` under each frame. */
static bool is_source_line(const struct script_batch *batch, struct span line) {
    struct heading heading;
    return line.size > 2 && line.data[1] == ' ' && !is_blank(line.data[2]) &&
           !shape_is_frame(line) && !shape_is_sure_heading(batch->shape, line, &heading);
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
        known_lines_add(&batch->known, &batch->index,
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
    if (!is_frame || cut || !frame_cache_add(&batch->cache, line, &batch->frames)) {
        script_batch_add_damage(batch, cut ? "the text ends inside a frame"
                                           : "not a frame, in the middle of a call stack");
        return;
    }
    batch->good_lines++;
    if (!frame_cache_may_remember(&batch->cache))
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
        if (next == ' ' && (queries[count].lines.end = ++lines.first) < lines.end)
            next = *line_index_start(index, lines.first);
    } while (++count < FRAMES_AT_ONCE && lines.first < lines.end && next == '\t');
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
        known_lines_find(&batch->known, &batch->index, queries, count);
        for (size_t i = 0; i < count && queries[i].lines.first == batch->lines; i++) {
            const struct known_frames *found = queries[i].found;
            if (found && found->count == 1 && !frame_cache_awaits_frame(&batch->cache))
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

static bool is_short(const struct line_index *index, struct line_range stack) {
    return stack.first < stack.end && line_index_text(index, stack).size <= LONGEST_SHORT_STACK;
}

/* Each line of the stack, which was added last, is a frame by itself. */
static void remember_callers(struct script_batch *batch, struct line_range stack) {
    struct line_range callers = {stack.first + 1, stack.end};
    uint32_t count = callers.end - callers.first;
    if (is_short(&batch->index, stack) && known_lines_notice(&batch->known, &batch->index, callers))
        known_lines_add(&batch->known, &batch->index, callers,
                        batch->frames.items + batch->frames.count - count, count);
}

/* The usual case, in which the stack probably is all the lines up to a blank one. */
static void parse_to_blank(struct reading *reading, struct stack_tail *tail,
                           struct line_range stack) {
    struct script_batch *batch = reading->batch;
    uint32_t repeated = stack_tail_find(tail, &batch->index, stack);
    parse_frames(reading, repeated);
    if (batch->lines == repeated && !frame_cache_awaits_frame(&batch->cache))
        take_tail(reading, tail, stack.end - repeated);
    parse_frames(reading, stack.end);
    if (batch->lines != stack.end)
        return;
    reading->has_ended = true;
    *tail = (struct stack_tail){{stack.end - reading->single, stack.end}, batch->frames.count};
    if (reading->single == stack.end - stack.first)
        remember_callers(batch, stack);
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

static void prefetch_sums(const struct sample_sums *sums, const struct lines_query *queries,
                          size_t count) {
    uint32_t hashes[STACKS_AHEAD];
    size_t known = 0;
    for (const struct lines_query *leaf = queries; leaf < queries + count; leaf += 2)
        if (leaf[0].found && leaf[1].found)
            hashes[known++] =
                sample_sums_prefetch_slot(sums, leaf[0].found->frames[0], leaf[1].found);
    for (size_t i = 0; i < known; i++)
        sample_sums_prefetch_sum(sums, hashes[i]);
}

/* Looks up STACK and the short ones after it. A heading and a blank line come between two. */
static void look_ahead(struct script_batch *batch, struct line_range stack) {
    const struct line_index *index = &batch->index;
    const uint32_t *blank = index->blanks.items + index->next_blank;
    struct stacks_ahead *ahead = &batch->ahead;
    size_t count = 0;
    for (; count < ARRAY_SIZE(ahead->queries) && stack.end != NO_ID; stack.end = *++blank) {
        if (is_short(index, stack)) {
            ahead->queries[count++].lines = (struct line_range){stack.first, stack.first + 1};
            ahead->queries[count++].lines = (struct line_range){stack.first + 1, stack.end};
        }
        stack.first = stack.end + 2;
    }
    known_lines_find(&batch->known, index, ahead->queries, count);
    prefetch_sums(&batch->sums, ahead->queries, count);
    ahead->next = 0;
    ahead->count = count;
}

/* The two queries for the stack that starts at the next line, or NULL if it is not short. */
static const struct lines_query *find_short_stack(struct script_batch *batch) {
    struct stacks_ahead *ahead = &batch->ahead;
    while (ahead->next < ahead->count && ahead->queries[ahead->next].lines.first < batch->lines)
        ahead->next += 2;
    if (ahead->next == ahead->count)
        look_ahead(batch, (struct line_range){(uint32_t)batch->lines,
                                              line_index_blank(&batch->index, batch->lines)});
    if (ahead->next == ahead->count || ahead->queries[ahead->next].lines.first != batch->lines)
        return NULL;
    ahead->next += 2;
    return &ahead->queries[ahead->next - 2];
}

/* Returns NO_ID unless the line is a frame by itself. */
static uint32_t parse_leaf(struct script_batch *batch, struct line_range line) {
    struct span text = line_index_text(&batch->index, line);
    frame_cache_start_stack(&batch->cache);
    if (!frame_cache_add(&batch->cache, span_head(text, text.size - 1), &batch->frames))
        return NO_ID;
    uint32_t leaf = batch->frames.items[--batch->frames.count];
    if (!frame_cache_may_remember(&batch->cache))
        return NO_ID;
    known_lines_add(&batch->known, &batch->index, line, &leaf, 1);
    return leaf;
}

bool stack_lines_parse_known(struct script_batch *batch, struct heading_model *model,
                             struct span *text) {
    const struct lines_query *queries = find_short_stack(batch);
    const struct known_frames *callers = queries ? queries[1].found : NULL;
    if (!callers || text->data[0] != '\t' ||
        callers->count != queries[1].lines.end - queries[1].lines.first)
        return false;
    uint32_t leaf = queries->found ? queries->found->frames[0] : parse_leaf(batch, queries->lines);
    if (leaf == NO_ID)
        return false;
    const char *line = batch->last_heading.data;
    if (!batch->options.sums_samples ||
        !sample_sums_add(&batch->sums, model, line, leaf, callers)) {
        struct heading heading;
        heading_model_parse(model, line, &heading);
        *VECTOR_PUSH(batch->frames) = leaf;
        id_list_add(&batch->frames, callers->frames, callers->count);
        script_batch_add_sample(batch, &heading, batch->lines, 1 + callers->count);
    }
    batch->stacked++;
    batch->lines += 1 + callers->count;
    batch->good_lines += 1 + callers->count;
    struct span rest = line_index_rest(&batch->index, batch->lines);
    batch->after_sample = rest;
    *text = rest;
    return true;
}
