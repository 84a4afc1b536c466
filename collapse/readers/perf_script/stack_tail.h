/*
 * The fast path for deep stacks. Most end with the same lines as their thread's last one, and those
 * then cost one comparison in all.
 */
#pragma once

#include "collapse/readers/perf_script/line_index.h"
#include "lib/base/scan.h"

/* The last lines of a stack, as far as each is a frame by itself. All zeros has none. */
struct stack_tail {
    struct line_range lines;
    size_t frames_end; /* Where their frames end, in the list that stacks are added to. */
};

/* Fewer are looked up faster than they are compared; see words-fp.txt in `make bench`. */
enum { FEWEST_TAIL_LINES = 10 };

/* The first of LINES from which on they are the tail's last ones. That is their end if none is. */
static inline uint32_t stack_tail_find(const struct stack_tail *tail,
                                       const struct line_index *index, struct line_range lines) {
    uint32_t count = tail->lines.end - tail->lines.first;
    if (count < FEWEST_TAIL_LINES)
        return lines.end;
    lines.first = MAX(lines.first, lines.end - count);
    struct span old = line_index_text(index, tail->lines), new = line_index_text(index, lines);
    /* A line is whole only with the newline before it. */
    size_t most = MIN(old.size + (tail->lines.first > 0), new.size + 1);
    const char *equal = span_end(new) - scan_shared_back(span_end(old), span_end(new), most);
    while (lines.first < lines.end && line_index_start(index, lines.first) <= equal)
        lines.first++;
    return lines.first;
}

/* Appends the frames of the tail's last COUNT lines. */
static inline void stack_tail_copy(const struct stack_tail *tail, size_t count, id_list *frames) {
    uint32_t *items = VECTOR_RESERVE(*frames, frames->count + count);
    memcpy(items + frames->count, items + tail->frames_end - count, count * sizeof *items);
    frames->count += count;
}

/* Call it when the tail's text or frames are gone. */
static inline void stack_tail_forget(struct stack_tail *tail) {
    *tail = (struct stack_tail){0};
}
