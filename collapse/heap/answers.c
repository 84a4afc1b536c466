/* What a heap gives to the collector. */
#include <inttypes.h>

#include "collapse/heap/heap.h"
#include "collapse/heap/state.h"

struct error *heap_report(struct heap *heap, uint32_t site, uint32_t event, weight_t amount,
                          uint64_t time) {
    struct sample sample = {0};
    heap->source.describe(heap->source.context, site, &sample);
    sample.event = event;
    sample.weight = amount * WEIGHT_ONE;
    sample.time = time;
    sample.has_time = true;
    return amount ? collector_add_selected(heap->collector, &sample) : NULL;
}

/* Falls come before rises, so that no sum on the way is higher than the heap has been. */
static struct error *report_step(struct heap *heap, bool to_mark) {
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < heap->touched.count; i++) {
            uint32_t id = heap->touched.items[i];
            struct site *site = &heap->sites.items[id];
            int64_t change = (to_mark ? balances_marked(&heap->balances, id)
                                      : heap->balances.list.items[id].held) -
                             site->reported;
            if (change * sign <= 0)
                continue;
            site->reported += change;
            TRY(heap_report(heap, id, heap->held_event, change,
                            to_mark ? heap->marked_time : heap->now));
        }
    }
    return NULL;
}

struct error *heap_report_slice(struct heap *heap) {
    if (!heap->opening.is_given && heap->balances.marked_total > heap->opening.total) {
        heap->opening.total = heap->balances.marked_total;
        heap->opening.time = heap->marked_time;
        heap->opening.number = heap->marked_number;
    }
    TRY(report_step(heap, true));
    TRY(report_step(heap, false));
    while (heap->touched.count)
        heap->sites.items[heap->touched.items[--heap->touched.count]].is_touched = false;
    heap_mark(heap);
    return NULL;
}

/* The events are views of one log, so no note need say that the others were left out. */
static struct error *report_sum(struct heap *heap, uint32_t id, uint32_t event, weight_t amount) {
    if (!heap->needs->stacks)
        events_count(collector_events(heap->collector), event, amount * WEIGHT_ONE, 0);
    else if (amount && collector_wants_event(heap->collector, event))
        return heap_report(heap, id, event, amount, heap->start);
    return NULL;
}

static struct moment settle_moment(struct heap *heap, const struct input *input) {
    struct moment moment = {.kind = MOMENT_EVERY,
                            .clock = heap->source.clock,
                            .has_snapshots = heap->source.has_snapshots};
    if (heap->plan == MARK_SLICE_PEAK || heap->plan == REPORT_EACH_CHANGE)
        return moment;
    const struct moment *at = &heap->needs->at;
    moment.kind = at->kind ? at->kind : MOMENT_PEAK;
    if (heap->plan == MARK_LATER)
        heap_mark(heap);
    moment.has_time = true;
    moment.time = heap->marked_time - heap->start;
    moment.has_number = moment.has_snapshots && heap->snapshot.items;
    moment.number = heap->marked_number;
    if (at->kind != MOMENT_GIVEN || moment.time == at->time)
        return moment;
    if (heap->plan == MARK_LATER || moment.has_snapshots) {
        struct buffer text = {0};
        moment_describe(&moment, &text);
        messages_note(input->messages, "%s: took the heap%s, %s", input->name, buffer_string(&text),
                      moment.has_snapshots ? "the nearest that is known" : "where the log ends");
        buffer_deinit(&text);
    } else {
        moment.time = at->time;
    }
    return moment;
}

/* The changes for a drawing come with the time and the number of the moment that was asked for. */
static struct moment settle_opening(struct heap *heap, const struct input *input) {
    bool is_end = heap->needs->at.kind > MOMENT_PEAK && !heap->opening.is_given;
    heap->plan = is_end ? MARK_LATER : MARK_IS_SET;
    heap->marked_time = MAX(heap->opening.time, heap->start);
    heap->marked_number = heap->opening.number;
    struct moment moment = settle_moment(heap, input);
    moment.kind = MOMENT_EVERY;
    return moment;
}

struct error *heap_finish(struct heap *heap, const struct input *input) {
    if (heap->plan == MARK_SLICE_PEAK)
        TRY(heap_report_slice(heap));
    bool is_drawn = heap->plan == MARK_SLICE_PEAK && heap->needs->changes == CHANGES_TO_DRAW;
    struct moment moment = is_drawn ? settle_opening(heap, input) : settle_moment(heap, input);
    moment_add(&collector_events(heap->collector)->list.items[heap->held_event].moment, &moment);
    for (uint32_t id = 0; id < heap->sites.count; id++) {
        if (moment.kind != MOMENT_EVERY)
            TRY(report_sum(heap, id, heap->held_event, balances_marked(&heap->balances, id)));
        for (int sum = 0; sum < HEAP_SUMS; sum++)
            if (heap->sum_events[sum] != NO_ID)
                TRY(report_sum(heap, id, heap->sum_events[sum], heap->sites.items[id].sums[sum]));
    }
    if (heap->unmatched_frees)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                       "left out %" PRIu64 " free%s of more than the stack held, as happens when "
                       "allocations are missing or a block is freed twice",
                       heap->unmatched_frees, plural(heap->unmatched_frees));
    return NULL;
}
