#include "collapse/readers/chrome/order.h"

#include <stdlib.h>

#include "lib/base/sort.h"

/* How many spans or edges are searched for the name of an end. */
enum { MOST_SEARCHED = 64 };

static bool is_within(struct chrome_span inner, struct chrome_span outer) {
    return inner.start >= outer.start && inner.end <= outer.end;
}

/*
 * Only the file's order tells which of two spans with the same times is the outer one. Chromium
 * writes a span before those within it, and clang after them.
 */
static void put_outer_first(struct chrome_span *spans, size_t count) {
    int64_t votes = 0;
    for (size_t i = 1; i < count; i++)
        votes += is_within(spans[i - 1], spans[i]) - is_within(spans[i], spans[i - 1]);
    for (size_t i = 0; votes > 0 && i < count / 2; i++) {
        struct chrome_span span = spans[i];
        spans[i] = spans[count - 1 - i];
        spans[count - 1 - i] = span;
    }
}

/* The position in OPEN of the latest span with NAME, or NO_ID. */
static uint32_t find_open(const struct chrome_span *spans, const id_list *open, uint32_t name) {
    for (size_t back = 1; back <= MIN(open->count, MOST_SEARCHED); back++)
        if (spans[open->items[open->count - back]].name == name)
            return (uint32_t)(open->count - back);
    return NO_ID;
}

/* A span that takes no time may have its end first. This swaps the two, if that is so of EDGES[0].
 */
static bool put_start_first(struct chrome_edge *edges, size_t count) {
    for (size_t i = 1; i < MIN(count, MOST_SEARCHED) && edges[i].time == edges->time; i++) {
        if (edges[i].name == edges->name && !edges[i].is_end) {
            edges[i].is_end = true;
            edges->is_end = false;
            return true;
        }
    }
    return false;
}

/* An end closes the latest open span of its name, or else the latest of any. */
static void pair_edges(struct chrome_thread *thread, struct chrome_order *order) {
    id_list open = {0};
    sort_by_key(thread->edges.items, thread->edges.count, sizeof *thread->edges.items);
    for (size_t i = 0; i < thread->edges.count; i++) {
        struct chrome_edge *edge = &thread->edges.items[i];
        size_t at = edge->is_end ? find_open(thread->spans.items, &open, edge->name) : NO_ID;
        if (!edge->is_end || (at == NO_ID && put_start_first(edge, thread->edges.count - i))) {
            *VECTOR_PUSH(open) = (uint32_t)thread->spans.count;
            *VECTOR_PUSH(thread->spans) =
                (struct chrome_span){.start = edge->time, .end = CHROME_NO_END, .name = edge->name};
        } else if (open.count) {
            order->misnamed += at == NO_ID && edge->has_name;
            open.count--;
            at = MIN(at, open.count);
            thread->spans.items[open.items[at]].end = edge->time;
            memmove(&open.items[at], &open.items[at + 1], (open.count - at) * sizeof *open.items);
        } else {
            order->unopened++;
        }
    }
    free(open.items);
}

/* Nothing is known of a thread after its last event. */
static void end_unclosed(struct chrome_span *spans, size_t count, struct chrome_order *order) {
    uint64_t last = 0;
    for (size_t i = 0; i < count; i++)
        last = MAX(last, spans[i].end == CHROME_NO_END ? spans[i].start : spans[i].end);
    for (size_t i = 0; i < count; i++) {
        order->unclosed += spans[i].end == CHROME_NO_END;
        spans[i].end = MIN(spans[i].end, last);
        order->count += spans[i].end > spans[i].start;
    }
}

/* Of those that start together, the longest comes first. */
static void sort_spans(struct chrome_span *spans, size_t count) {
    sort_by_key(spans, count, sizeof *spans);
    for (size_t first = 0, end; first < count; first = end) {
        uint64_t start = spans[first].start;
        for (end = first; end < count && spans[end].start == start; end++)
            spans[end].start = ~spans[end].end;
        sort_by_key(spans + first, end - first, sizeof *spans);
        for (size_t i = first; i < end; i++)
            spans[i].start = start;
    }
}

struct chrome_order chrome_order_spans(struct chrome_threads *threads) {
    struct chrome_order order = {.first_time = UINT64_MAX};
    for (size_t i = 0; i < threads->list.count; i++) {
        struct chrome_thread *thread = &threads->list.items[i];
        put_outer_first(thread->spans.items, thread->spans.count);
        pair_edges(thread, &order);
        if (!thread->spans.count)
            continue;
        sort_spans(thread->spans.items, thread->spans.count);
        end_unclosed(thread->spans.items, thread->spans.count, &order);
        order.first_time = MIN(order.first_time, thread->spans.items[0].start);
    }
    return order;
}
