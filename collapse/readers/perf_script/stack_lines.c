#include "collapse/readers/perf_script/stack_lines.h"

#include "lib/base/scan.h"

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

/* Takes a line that the cache does not know. Returns false, and leaves it, if the stack is over. */
static bool parse_new_frame(struct script_batch *batch, struct span *text) {
    struct span rest = *text, line = span_cut(&rest, '\n');
    if (!span_trim_end(line).size)
        return false;
    bool is_frame = line.data[0] == '\t' || continues_stack(batch, line);
    if (!is_frame && !interrupts_stack(batch, line, rest))
        return false;
    bool cut = span_end(line) == span_end(*text) && is_cut_frame(batch, line);
    batch->lines++;
    *text = rest;
    line = stack_lines_with_source(batch, line, text);
    if (is_frame && !cut && frame_cache_add(&batch->cache, line, *text, &batch->frames))
        batch->good_lines++;
    else
        script_batch_add_damage(batch, cut ? "the text ends inside a frame"
                                           : "not a frame, in the middle of a call stack");
    return true;
}

/*
 * Takes the frames that the cache knows, up to STOP. STARTS gets those that are one line, since the
 * last that is not. Most time is spent here.
 */
static struct span parse_known_frames(struct script_batch *batch, line_starts *starts,
                                      struct span text, const char *stop) {
    enum { AT_ONCE = 64 };
    uint32_t *frames =
        VECTOR_RESERVE(batch->frames, batch->frames.count + AT_ONCE) + batch->frames.count;
    const char **lines = VECTOR_RESERVE(*starts, starts->count + AT_ONCE) + starts->count;
    size_t count = 0, line_count = 0;
    for (size_t size; count < AT_ONCE && text.data != stop; text = span_skip(text, size)) {
        const struct known_frame *known = frame_cache_find(&batch->cache, text, &size);
        if (!known || text.data[size] == ' ')
            break;
        frames[count] = known->frame;
        lines[count++] = text.data;
        line_count += known->lines;
    }
    batch->frames.count += count;
    starts->count = line_count == count ? starts->count + count : 0;
    batch->lines += line_count;
    batch->good_lines += count;
    return text;
}

/* Takes frame lines until the stack ends, or the text reaches STOP. */
static struct span parse_frames(struct script_batch *batch, line_starts *starts, struct span text,
                                const char *stop) {
    while (text.data != stop && text.size && text.data[0] != '\n') {
        struct span rest = parse_known_frames(batch, starts, text, stop);
        if (rest.data == text.data) {
            starts->count = 0;
            do {
                if (!parse_new_frame(batch, &rest))
                    return rest;
            } while (frame_cache_awaits_frame(&batch->cache));
        }
        text = rest;
    }
    return text;
}

/* The start of TEXT up to a blank line, or nothing if none follows. */
static inline struct span lines_to_blank(struct script_batch *batch, struct span text) {
    if (batch->next_blank <= text.data)
        batch->next_blank = text.data + scan_blank_line(text.data, text.size);
    return span_between(text.data,
                        batch->next_blank < span_end(text) ? batch->next_blank : text.data);
}

void stack_lines_parse(struct script_batch *batch, struct stack_tail *tail, struct span *text) {
    struct span lines = lines_to_blank(batch, *text);
    size_t start = batch->frames.count;
    uint64_t first_line = batch->lines;
    struct repeated_lines repeated = stack_tail_find(tail, lines);
    *text = parse_frames(batch, &tail->starts, *text, repeated.text.data);
    size_t copied = text->data == repeated.text.data ? repeated.count : 0;
    if (copied) {
        stack_tail_copy(tail, copied, &batch->frames);
        batch->lines += copied;
        batch->good_lines += copied;
        *text = span_skip(*text, repeated.text.size);
    }
    size_t depth = batch->frames.count - start;
    bool has_only_known_lines =
        copied + tail->starts.count == depth && batch->lines - first_line == depth;
    if (depth && has_only_known_lines && text->data == span_end(lines)) {
        span_cut(&lines, '\n');
        known_callers_see(&batch->callers, lines, batch->frames.items + start + 1, depth - 1);
    }
    stack_tail_set(tail, *text, copied, &batch->frames);
}

bool stack_lines_parse_known(struct script_batch *batch, struct heading_model *model,
                             struct span *text) {
    size_t size = 0;
    const struct known_frame *leaf = frame_cache_find(&batch->cache, *text, &size);
    struct span lines = lines_to_blank(batch, *text);
    if (!leaf || lines.size > LONGEST_CALLERS || leaf->lines != 1 || size > lines.size ||
        text->data[0] != '\t' || text->data[size] == ' ')
        return false;
    const struct callers *callers = known_callers_find(&batch->callers, span_skip(lines, size));
    if (!callers)
        return false;
    const char *line = batch->last_heading.data;
    if (!batch->options.sums_samples ||
        !sample_sums_add(&batch->sums, model, line, leaf->frame, callers)) {
        struct heading heading;
        heading_model_parse(model, line, &heading);
        *VECTOR_PUSH(batch->frames) = leaf->frame;
        id_list_add(&batch->frames, callers->frames, callers->count);
        script_batch_add_sample(batch, &heading, batch->lines, 1 + callers->count);
    }
    batch->stacked++;
    batch->lines += 1 + callers->count;
    batch->good_lines += 1 + callers->count;
    batch->after_sample = *text = span_skip(*text, lines.size);
    return true;
}
