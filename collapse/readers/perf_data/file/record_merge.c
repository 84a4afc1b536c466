#include "collapse/readers/perf_data/file/record_merge.h"

#include <stdlib.h>

/* Records that came in order. Those from NEXT to END are still to be taken. */
struct stretch {
    struct timed_record *records;
    const struct timed_record *next;
    const struct timed_record *end;
    uint64_t number; /* How many stretches were added before it. */
};

void record_merge_deinit(struct record_merge *merge) {
    for (size_t i = 0; i < merge->stretches.count; i++)
        free(merge->stretches.items[i].records);
    free(merge->stretches.items);
}

static bool comes_first(const struct stretch *a, const struct stretch *b) {
    return a->next->order != b->next->order ? a->next->order < b->next->order
                                            : a->number < b->number;
}

static void add_stretch(struct record_merge *merge, const struct timed_record *first,
                        size_t count) {
    struct timed_record *records = xreallocarray(NULL, count, sizeof *records);
    memcpy(records, first, count * sizeof *records);
    struct stretch stretch = {.records = records,
                              .next = records,
                              .end = records + count,
                              .number = merge->stretches_added++};
    struct stretch *heap = VECTOR_RESERVE(merge->stretches, merge->stretches.count + 1);
    size_t at = merge->stretches.count++;
    for (; at && comes_first(&stretch, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = stretch;
}

void record_merge_add(struct record_merge *merge, const record_list *records) {
    const struct timed_record *items = records->items;
    for (size_t first = 0, end; first < records->count; first = end) {
        for (end = first + 1; end < records->count && items[end - 1].order <= items[end].order;)
            end++;
        add_stretch(merge, items + first, end - first);
    }
}

/* Moves the top of the heap down until the heap is in order. */
static void sink_top(struct stretch *heap, size_t count) {
    for (size_t at = 0, child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_first(&heap[child + 1], &heap[child]);
        if (comes_first(&heap[at], &heap[child]))
            return;
        struct stretch parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

bool record_merge_take(struct record_merge *merge, uint64_t limit, record_list *out) {
    struct stretch *top = merge->stretches.items;
    if (!merge->stretches.count || top->next->order > limit)
        return false;
    *VECTOR_PUSH(*out) = *top->next++;
    if (top->next == top->end) {
        free(top->records);
        *top = top[--merge->stretches.count];
    }
    sink_top(top, merge->stretches.count);
    return true;
}
