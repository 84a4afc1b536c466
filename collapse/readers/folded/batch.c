#include "collapse/readers/folded/batch.h"

#include <stdlib.h>

#include "lib/base/scan.h"
#include "lib/folded/folded_line.h"
#include "lib/profile/timestamp.h"

void folded_batch_deinit(struct folded_batch *batch) {
    free(batch->entries.items);
    free(batch->frames.items);
    free(batch->headers.items);
    free(batch->ends.items);

    buffer_deinit(&batch->unquoted);
    arena_deinit(&batch->kept);
}

/* Sorted lines repeat most of the line before, and those frames need no look-up. */
static size_t count_equal_bytes(const struct folded_batch *batch, struct span text) {
    return scan_shared(batch->previous.data, text.data, MIN(batch->previous.size, text.size));
}

static uint32_t count_shared_frames(const struct folded_batch *batch, struct span stack) {
    size_t equal = stack.data == batch->repeated.data ? MIN(batch->repeated.size, stack.size)
                                                      : count_equal_bytes(batch, stack);
    size_t count = batch->ends.count;
    while (count && batch->ends.items[count - 1] >= equal)
        count--;
    return (uint32_t)count;
}

static void add_frames(struct folded_batch *batch, struct span stack, struct folded_entry *entry) {
    /* Some tools end every frame with a `;`. */
    while (span_last(stack) == ';')
        stack = span_trim_end(span_head(stack, stack.size - 1));
    entry->shared = count_shared_frames(batch, stack);
    batch->ends.count = entry->shared;
    struct span rest = span_skip(stack, entry->shared ? VECTOR_LAST(batch->ends) + 1 : 0);
    while (rest.size && batch->ends.count <= MAX_FRAMES) {
        struct span name = span_cut(&rest, ';');
        *VECTOR_PUSH(batch->frames) = names_intern(batch->names, name);
        *VECTOR_PUSH(batch->ends) = (uint32_t)(span_end(name) - stack.data);
    }
    entry->depth = (uint32_t)batch->ends.count;
    batch->previous = stack;
}

static void add_entry(struct folded_batch *batch, const struct folded_line *line) {
    struct span stack = line->text, seconds = timestamp_cut_frame(&stack);
    uint64_t time = 0;
    if (seconds.size && !timestamp_parse(seconds, &time)) {
        damage_add(&batch->bad, batch->lines, "the time is too large; it must be in seconds");
        return;
    }
    struct folded_entry *entry = VECTOR_PUSH(batch->entries);
    entry->count = line->count;
    entry->first_count = line->has_pair ? line->first_count : 0;
    entry->line = batch->lines;
    entry->time = time;
    entry->has_time = seconds.size > 0;
    add_frames(batch, stack, entry);
    if (!line->is_protected)
        spreadsheet_see(&batch->signs, line->text, line->count_text, batch->lines);
    batch->rounded += line->rounded;
    if (!line->has_pair)
        damage_add(&batch->unpaired, batch->lines, "one count, where a differential has two");
}

/* What a line repeats of the last stack holds no newline, so only the rest is searched for one. */
static struct span cut_line(struct folded_batch *batch, struct span *text) {
    batch->repeated = span_head(*text, count_equal_bytes(batch, *text));
    *text = span_skip(*text, batch->repeated.size);
    return span_between(batch->repeated.data, span_end(span_cut(text, '\n')));
}

void folded_batch_parse(struct folded_batch *batch, struct span text) {
    batch->entries.count = batch->frames.count = batch->headers.count = batch->ends.count = 0;
    batch->lines = batch->heading_line = batch->rounded = 0;
    batch->bad = batch->unpaired = (struct damage){0};
    batch->signs = (struct spreadsheet_signs){0};
    batch->previous = SPAN("");
    arena_deinit(&batch->kept);
    while (text.size) {
        struct folded_line line;
        enum folded_kind kind = folded_line_parse(cut_line(batch, &text), &line, &batch->unquoted);
        batch->lines++;
        if (line.text.data == batch->unquoted.data)
            line.text.data = arena_copy(&batch->kept, line.text.data, line.text.size);
        if (kind == FOLDED_DATA)
            add_entry(batch, &line);
        else if (kind == FOLDED_HEADER)
            *VECTOR_PUSH(batch->headers) = line.text;
        else if (kind == FOLDED_HEADING && !batch->entries.count && !batch->bad.count &&
                 !batch->heading_line)
            batch->heading_line = batch->lines;
        else if (kind != FOLDED_NOTHING)
            damage_add(&batch->bad, batch->lines, line.cause);
    }
}
