#include "collapse/heap/heap.h"

#include <stdlib.h>

#include "collapse/heap/state.h"

/* For a drawing, a slice is at most this part of the time so far, which is finer than any pixel. */
enum { SLICES_IN_DRAWING = 1024 };

/* Far above any real heap, and low enough that no sum overflows. */
#define MOST_BYTES (UINT64_C(1) << 61)

static void declare_events(struct heap *heap) {
    static const char *const names[] = {"allocated", "allocations", "temporary"};
    const struct heap_source *source = &heap->source;
    id_list events = {0};
    *VECTOR_PUSH(events) = heap->held_event = collector_event(
        heap->collector, span_of(source->event ? source->event : "held"), source->unit);
    for (int sum = 0; sum < HEAP_SUMS; sum++) {
        heap->sum_events[sum] = NO_ID;
        if (sum == SUM_TEMPORARY ? source->has_temporary : source->has_calls)
            *VECTOR_PUSH(events) = heap->sum_events[sum] =
                collector_event(heap->collector, span_of(names[sum]),
                                sum == SUM_ALLOCATED ? source->unit : "calls");
    }
    collector_declare_events(heap->collector, &events, 0);
    free(events.items);
}

static struct error *check_options(const struct heap *heap, bool shows_held) {
    const struct sample_needs *needs = heap->needs;
    if (needs->counts && shows_held)
        return error_create("what a heap holds has no samples; leave out --samples%s",
                            heap->source.has_calls ? ", and give --event allocations" : "");
    if (needs->at.kind && !shows_held)
        return error_create("--at is for what a heap holds; leave it out, or --event");
    if (heap->source.clock == HEAP_SECONDS ||
        (needs->at.kind != MOMENT_GIVEN && !needs->ranges && !needs->slice))
        return NULL;
    return error_create("the time of this input is not in seconds but in %s",
                        heap->source.clock == HEAP_DUMPS ? "dumps; give just those that you want"
                        : heap->source.clock == HEAP_MILLION_BYTES
                            ? "bytes; run massif with --time-unit=ms"
                            : "instructions; run massif with --time-unit=ms");
}

struct error *heap_create(struct heap **result, struct collector *collector,
                          const struct heap_source *source) {
    struct heap *heap = *result = xcalloc(1, sizeof *heap);
    const struct sample_needs *needs = collector_needs(collector);
    *heap = (struct heap){.collector = collector, .needs = needs, .source = *source};
    declare_events(heap);
    bool shows_held = collector_wants_event(collector, heap->held_event);
    TRY(check_options(heap, shows_held));
    heap->reports_each_call = !shows_held && needs->order;
    heap->plan = needs->at.kind > MOMENT_PEAK ? MARK_LATER : MARK_PEAK;
    if (shows_held && needs->changes && needs->stacks)
        heap->plan = needs->changes == CHANGES_TO_DRAW || needs->slice ? MARK_SLICE_PEAK
                                                                       : REPORT_EACH_CHANGE;
    return shows_held ? collector_start_heap(collector) : NULL;
}

void heap_destroy(struct heap *heap) {
    if (!heap)
        return;
    free(heap->balances.list.items);
    free(heap->sites.items);
    free(heap->layers.list.items);
    free(heap->touched.items);
    free(heap->snapshot.items);
    free(heap);
}

/* Whether the heap as it is now answers --at, given that it next changes at NEXT. */
static bool is_given_moment(const struct heap *heap, uint64_t next) {
    uint64_t given = heap->needs->at.time, now = heap->now - heap->start;
    next -= heap->start;
    if (heap->needs->at.kind != MOMENT_GIVEN || next <= given)
        return false;
    return !heap->source.has_snapshots || now >= given || given - now <= next - given;
}

/* A drawing's slices are powers of two long, so that it can join them into cells of its own. */
static uint64_t slice_at(const struct heap *heap, uint64_t elapsed) {
    if (heap->needs->slice || heap->source.has_snapshots)
        return MAX(heap->needs->slice, 1);
    return UINT64_C(1) << (63 - __builtin_clzll(elapsed / SLICES_IN_DRAWING | 1));
}

struct error *heap_set_time(struct heap *heap, uint64_t time) {
    if (!heap->has_started) {
        TRY(collector_start_time(heap->collector, time, &heap->start));
        heap->now = heap->marked_time = time = MAX(time, heap->start);
        heap->has_started = true;
    } else if (time <= heap->now) {
        return NULL;
    } else if (heap->plan == MARK_LATER && is_given_moment(heap, time)) {
        heap_mark(heap);
        heap->plan = MARK_IS_SET;
    } else if (heap->plan == MARK_SLICE_PEAK && !heap->opening.is_given &&
               is_given_moment(heap, time)) {
        heap->opening.time = heap->now;
        heap->opening.number = heap->number;
        heap->opening.is_given = true;
        heap->slice_end = time;
    }
    if (heap->plan == MARK_SLICE_PEAK && time >= heap->slice_end) {
        uint64_t elapsed = time - heap->start, slice = slice_at(heap, elapsed);
        TRY(heap_report_slice(heap));
        heap->slice_end = time + (slice - elapsed % slice);
    }
    heap->now = time;
    heap->is_in_range = collector_keeps_time(heap->collector, time);
    return NULL;
}

bool heap_is_in_range(const struct heap *heap) {
    return heap->is_in_range;
}

static struct error *meet_site(struct heap *heap, uint32_t id) {
    while (heap->sites.count <= id) {
        *VECTOR_PUSH(heap->sites) = (struct site){0};
        *VECTOR_PUSH(heap->balances.list) = (struct balance){0};
    }
    struct site *site = &heap->sites.items[id];
    site->is_known = site->is_selected = true;
    if (!heap->needs->tasks && !heap->needs->labels)
        return NULL;
    struct sample sample = {.event = heap->held_event};
    heap->source.describe(heap->source.context, id, &sample);
    return collector_selects(heap->collector, &sample, &site->is_selected);
}

static inline struct error *know_site(struct heap *heap, uint32_t id) {
    return id < heap->sites.count && heap->sites.items[id].is_known ? NULL : meet_site(heap, id);
}

static inline struct error *change(struct heap *heap, uint32_t id, int64_t bytes) {
    balances_change(&heap->balances, id, bytes);
    if (heap->plan == REPORT_EACH_CHANGE)
        return heap_report(heap, id, heap->held_event, bytes, heap->now);
    if (heap->plan <= MARK_SLICE_PEAK && heap->balances.total > heap->balances.marked_total)
        heap_mark(heap);
    if (heap->plan == MARK_SLICE_PEAK && !heap->sites.items[id].is_touched) {
        heap->sites.items[id].is_touched = true;
        *VECTOR_PUSH(heap->touched) = id;
    }
    return NULL;
}

static struct error *limit_error(void) {
    return error_create("the heap is larger than the limit of 2^61 bytes");
}

static inline struct error *add_to_sum(struct heap *heap, uint32_t id, enum heap_sum sum,
                                       uint64_t amount) {
    uint32_t event = heap->sum_events[sum];
    if (heap->reports_each_call && event != NO_ID && collector_wants_event(heap->collector, event))
        return heap_report(heap, id, event, amount, heap->now);
    uint64_t *total = &heap->sites.items[id].sums[sum];
    return __builtin_add_overflow(*total, amount, total) ? weight_limit_error() : NULL;
}

struct error *heap_allocate(struct heap *heap, uint32_t id, uint64_t bytes) {
    TRY(know_site(heap, id));
    struct site *site = &heap->sites.items[id];
    if (bytes > MOST_BYTES - (uint64_t)heap->balances.total)
        return limit_error();
    if (heap->needs->ranges)
        layers_add(&heap->layers, &site->layers, bytes, heap->is_in_range);
    if (!site->is_selected || !heap->is_in_range)
        return NULL;
    TRY(add_to_sum(heap, id, SUM_ALLOCATED, bytes));
    TRY(add_to_sum(heap, id, SUM_ALLOCATIONS, 1));
    return change(heap, id, (int64_t)bytes);
}

struct error *heap_free(struct heap *heap, uint32_t id, uint64_t bytes) {
    TRY(know_site(heap, id));
    struct site *site = &heap->sites.items[id];
    if (!site->is_selected)
        return NULL;
    uint64_t held = (uint64_t)heap->balances.list.items[id].held, freed = MIN(bytes, held);
    if (heap->needs->ranges)
        freed = layers_remove(&heap->layers, &site->layers, &bytes);
    else
        bytes -= freed;
    heap->unmatched_frees += bytes > 0;
    return change(heap, id, -(int64_t)MIN(freed, held));
}

struct error *heap_free_block(struct heap *heap, uint32_t id, uint64_t bytes) {
    return heap->sites.items[id].is_selected ? change(heap, id, -(int64_t)bytes) : NULL;
}

struct error *heap_count_temporary(struct heap *heap, uint32_t id) {
    return heap->sites.items[id].is_selected ? add_to_sum(heap, id, SUM_TEMPORARY, 1) : NULL;
}

struct error *heap_add_to_snapshot(struct heap *heap, uint32_t id, uint64_t bytes) {
    TRY(know_site(heap, id));
    struct site *site = &heap->sites.items[id];
    if (bytes > MOST_BYTES - site->next_snapshot)
        return limit_error();
    if (bytes && !site->last_snapshot && !site->next_snapshot)
        *VECTOR_PUSH(heap->snapshot) = id;
    site->next_snapshot += bytes;
    return NULL;
}

struct error *heap_end_snapshot(struct heap *heap, uint64_t number) {
    const uint32_t *ids = VECTOR_RESERVE(heap->snapshot, 1);
    heap->number = number;
    if (!heap->balances.marks)
        heap->marked_number = number;
    /* Falls come first, so that no sum on the way is taken for the peak. */
    for (size_t i = 0; i < heap->snapshot.count; i++) {
        const struct site *site = &heap->sites.items[ids[i]];
        if (site->next_snapshot < site->last_snapshot)
            TRY(heap_free(heap, ids[i], site->last_snapshot - site->next_snapshot));
    }
    size_t left = 0;
    for (size_t i = 0; i < heap->snapshot.count; i++) {
        struct site *site = &heap->sites.items[ids[i]];
        if (site->next_snapshot > site->last_snapshot)
            TRY(heap_allocate(heap, ids[i], site->next_snapshot - site->last_snapshot));
        site->last_snapshot = site->next_snapshot;
        site->next_snapshot = 0;
        if (site->last_snapshot)
            heap->snapshot.items[left++] = ids[i];
    }
    heap->snapshot.count = left;
    return NULL;
}

void heap_take_as_peak(struct heap *heap) {
    bool wants_peak = heap->plan == MARK_PEAK ||
                      (heap->plan == MARK_IS_SET && heap->needs->at.kind <= MOMENT_PEAK);
    if (!wants_peak || heap->needs->ranges)
        return;
    heap_mark(heap);
    heap->plan = MARK_IS_SET;
}
