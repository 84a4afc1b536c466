#include "collapse/readers/perf_script/stack_tail.h"

#include <stdlib.h>

#include "lib/base/scan.h"

/* Fewer are looked up faster than their end is found; see words-fp.txt in `make bench`. */
enum { FEWEST_LINES = 10 };

void stack_tail_deinit(struct stack_tail *tail) {
    free(tail->distances.items);
    free(tail->starts.items);
}

struct repeated_lines stack_tail_find(struct stack_tail *tail, struct span lines) {
    const uint32_t *distances = tail->distances.items;
    size_t count = tail->distances.count;
    tail->starts.count = 0;
    if (!count || !lines.size)
        return (struct repeated_lines){0};
    const char *end = span_end(lines);
    size_t equal = scan_shared_back(tail->end, end, MIN(lines.size, distances[count - 1]));
    while (count && distances[count - 1] > equal)
        count--;
    if (!count)
        return (struct repeated_lines){0};
    return (struct repeated_lines){span_between(end - distances[count - 1], end), count};
}

void stack_tail_copy(const struct stack_tail *tail, size_t count, id_list *frames) {
    uint32_t *items = VECTOR_RESERVE(*frames, frames->count + count);
    memcpy(items + frames->count, items + tail->frames_end - count, count * sizeof *items);
    frames->count += count;
}

void stack_tail_set(struct stack_tail *tail, struct span rest, size_t copied,
                    const id_list *frames) {
    size_t count = copied + tail->starts.count;
    stack_tail_forget(tail);
    if (count < FEWEST_LINES || !span_starts(rest, SPAN("\n")) ||
        (tail->starts.count && rest.data - tail->starts.items[0] > UINT32_MAX))
        return;
    uint32_t *distances = VECTOR_RESERVE(tail->distances, count);
    for (size_t i = 0; i < tail->starts.count; i++)
        distances[count - 1 - i] = (uint32_t)(rest.data - tail->starts.items[i]);
    tail->distances.count = count;
    tail->end = rest.data;
    tail->frames_end = frames->count;
}
