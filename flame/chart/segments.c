#include "flame/chart/segments.h"

#include <stdlib.h>

#include "lib/profile/timestamp.h"

static uint64_t length_of(const struct segment *segment) {
    return segment->end - segment->start;
}

/* From when the same thread can be seen again. A sample may come early, and times are rounded. */
static uint64_t free_from(const struct segment *segment) {
    uint64_t length = length_of(segment);
    return segment->end - (segment->is_wait ? MIN(length, 2 * MICROSECOND) : length / 4);
}

enum { WINDOW = 4 };

/*
 * One late sample is close to the next, and one may weigh several periods. Only more threads keep
 * up such a pace for the WINDOW samples after FIRST.
 */
static bool is_crowded(const struct segment *first) {
    uint64_t period = UINT64_MAX;
    for (size_t i = 0; i <= WINDOW; i++)
        period = MIN(period, length_of(&first[i]));
    return first[WINDOW].start - first->start < period / 3 * 2 * WINDOW;
}

bool segments_overlap(const struct lane *lane) {
    enum { ENOUGH_SIGNS = 3 };
    const struct segment *all = lane->segments.items;
    size_t signs = 0, samples = 0;
    uint64_t waits_until = 0;
    for (size_t at = 0; at < lane->segments.count; at++) {
        samples = all[at].is_wait ? 0 : samples + 1;

        bool is_tied = samples > 1 && all[at].start == all[at - 1].start;
        signs += is_tied || (samples > WINDOW && is_crowded(&all[at - WINDOW]));
        if (all[at].start < waits_until)
            signs += waits_until - all[at].start > MILLISECOND ? ENOUGH_SIGNS : 1;
        if (all[at].is_wait)
            waits_until = MAX(waits_until, free_from(&all[at]));
    }
    return signs >= ENOUGH_SIGNS || (signs && signs * 4 >= lane->segments.count);
}

struct busy_lane {
    uint64_t until;
    uint32_t position;
};

/* A heap, with the lane that is free first on top. */
typedef VECTOR(struct busy_lane) busy_lanes;

static void add_busy(busy_lanes *heap, struct busy_lane lane) {
    *VECTOR_PUSH(*heap) = lane;
    size_t at = heap->count - 1;
    for (; at && heap->items[(at - 1) / 2].until > lane.until; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = lane;
}

static uint32_t take_busy(busy_lanes *heap) {
    struct busy_lane *items = heap->items, first = items[0], last = items[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && items[child + 1].until < items[child].until;
        if (items[child].until >= last.until)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return first.position;
}

/* Each goes to the lane that became free last, which is most often that of its own thread. */
void segments_spread(struct lane *lane, lane_list *out) {
    busy_lanes busy = {0};
    id_list idle = {0};
    for (size_t at = 0; at < lane->segments.count; at++) {
        const struct segment *segment = &lane->segments.items[at];
        while (busy.count && busy.items[0].until <= segment->start)
            *VECTOR_PUSH(idle) = take_busy(&busy);
        uint32_t position = idle.count ? idle.items[--idle.count] : (uint32_t)out->count;
        if (position == out->count)
            *VECTOR_PUSH(*out) = (struct lane){.root = lane->root, .is_mixed = true};
        *VECTOR_PUSH(out->items[position].segments) = *segment;
        add_busy(&busy, (struct busy_lane){.until = free_from(segment), .position = position});
    }
    free(busy.items);
    free(idle.items);
    free(lane->segments.items);
}

static void merge_equals(struct lane *lane) {
    struct segment *all = lane->segments.items, *last = all;
    for (size_t at = 1; at < lane->segments.count; at++) {
        if (all[at].stack == last->stack && all[at].start == last->end) {
            last->end = all[at].end;
            last->weight += all[at].weight;
            last->is_wait &= all[at].is_wait;
        } else {
            *++last = all[at];
        }
    }
    lane->segments.count = (size_t)(last - all) + 1;
}

void segments_join(struct lane *lane) {
    for (size_t at = 1; at < lane->segments.count; at++) {
        struct segment *next = &lane->segments.items[at], *last = next - 1;
        if (next->start <= last->end ||
            (!last->is_wait && next->start - last->end < length_of(last) / 2))
            last->end = next->start;
        /* A thread runs for up to one period between waking and its first sample. */
        else if (last->is_wait && !next->is_wait && next->start - last->end <= length_of(next))
            next->start = last->end;
    }
    merge_equals(lane);
}

/* Returns where the slice that starts at position FIRST ends, and adds its weight to *WEIGHT. */
static size_t end_of_slice(const struct lane *lane, size_t first, weight_t *weight) {
    const struct segment *all = lane->segments.items;
    size_t end = first;
    while (end < lane->segments.count && all[end].start == all[first].start)
        *weight += all[end++].weight;
    return end;
}

weight_t segments_heaviest_slice(const struct lane *lane) {
    weight_t heaviest = 0;
    for (size_t at = 0; at < lane->segments.count;) {
        weight_t weight = 0;
        at = end_of_slice(lane, at, &weight);
        heaviest = MAX(heaviest, weight);
    }
    return heaviest;
}

void segments_fill_slices(struct lane *lane, uint64_t slice, weight_t full) {
    struct segment *all = lane->segments.items;
    double shortest = (double)UINT64_MAX, step = (double)slice;
    for (size_t at = 0; at < lane->segments.count; at++)
        shortest = MIN(shortest, (double)length_of(&all[at]));
    for (size_t first = 0, end; first < lane->segments.count; first = end) {
        weight_t weight = 0, before = 0;
        end = end_of_slice(lane, first, &weight);
        double needed = full ? step * (double)weight / (double)full : 0;
        for (size_t at = first; at < end && !full; at++)
            needed += (double)length_of(&all[at]);
        lane->is_mixed |= !full && needed > 1.25 * step + 2 * shortest;
        /* A slice that is nearly full is drawn so, as the samples in it are a whole number. */
        uint64_t start = all[first].start, room = slice;
        /* A sample may stand for more time than a slice has. */
        if (!full)
            room = MAX(room, (uint64_t)shortest);
        if (end < lane->segments.count)
            room = MIN(room, all[end].start - start);
        uint64_t length = needed >= 0.85 * (double)room ? room : (uint64_t)needed;
        for (size_t at = first; at < end; at++) {
            all[at].start = start + (uint64_t)weight_scale(before, length, weight);
            before += all[at].weight;
            all[at].end = start + (uint64_t)weight_scale(before, length, weight);
            all[at].is_wait = false;
        }
    }
    merge_equals(lane);
}

void segments_thin_out(struct lane *lane, uint64_t resolution) {
    struct segment *all = lane->segments.items;
    size_t kept = 0;
    for (size_t first = 0, end; first < lane->segments.count; first = end) {
        struct segment group = all[first];
        uint64_t covered = length_of(&group);
        for (end = first + 1; end < lane->segments.count && all[end].end - group.start < resolution;
             end++) {
            covered += length_of(&all[end]);
            group.weight += all[end].weight;
            group.is_wait = false;
        }
        /* The gaps in it move to its end, so the thread seems no busier than it was. */
        group.end = group.start + covered;
        uint64_t left = covered / 2;
        size_t middle = first;
        for (; middle + 1 < end && length_of(&all[middle]) <= left; middle++)
            left -= length_of(&all[middle]);
        group.stack = all[middle].stack;
        all[kept++] = group;
    }
    lane->segments.count = kept;
    merge_equals(lane);
}
