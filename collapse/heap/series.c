#include "collapse/heap/series.h"

#include <stdlib.h>

#define SUM_ADVICE "to add up processes, fold each by itself and join the texts"

void series_deinit(struct series *series) {
    for (size_t i = 0; i < series->processes.count; i++) {
        for (size_t at = 0; at < series->events.count; at++)
            heap_destroy(series->processes.items[i].values[at].heap);
        free(series->processes.items[i].values);
    }
    free(series->processes.items);
    free(series->events.items);
    heap_sites_deinit(&series->sites);
}

static struct error *add_process(struct series *series) {
    struct collector *collector = series->collector;
    if (series->processes.count && collector_needs(collector)->changes)
        return error_create("this is of a second process, and a heap over time is of one; give the "
                            "dumps of one, as PREFIX.PID.*.heap");
    struct series_value *values = xcalloc(series->events.count, sizeof *values);
    *VECTOR_PUSH(series->processes) = (struct series_process){.values = values};
    for (size_t at = 0; at < series->events.count; at++) {
        if (!collector_wants_event(collector, series->events.items[at]))
            continue;
        const struct event *event =
            &collector_events(collector)->list.items[series->events.items[at]];
        char *name = xstrndup(event->name.data, event->name.size);
        struct heap_source source = {.describe = heap_sites_describe,
                                     .context = &series->sites,
                                     .event = name,
                                     .unit = event->unit,
                                     .clock = series->has_dates ? HEAP_SECONDS : HEAP_DUMPS,
                                     .has_snapshots = true};
        struct error *error = heap_create(&values[at].heap, collector, &source);
        free(name);
        TRY(error);
    }
    return NULL;
}

static bool may_be_equal(uint64_t a, uint64_t b) {
    return !a || !b || a == b;
}

static struct error *doubt_error(void) {
    return error_create("the dumps are of several processes, and one of them does not tell of "
                        "which; keep jemalloc's names, or give the dumps of one process");
}

static struct error *find_process(struct series *series, struct snapshot_origin origin,
                                  size_t *position) {
    *position = series->processes.count;
    for (size_t i = 0; i < series->processes.count; i++) {
        struct series_process *process = &series->processes.items[i];
        if (!may_be_equal(process->last.pid, origin.pid) ||
            !may_be_equal(process->last.layout, origin.layout))
            continue;
        if (*position < i)
            return doubt_error();
        *position = i;
    }
    if (*position == series->processes.count)
        return series->lacks_process ? doubt_error() : add_process(series);
    return NULL;
}

static struct error *check_snapshot(struct series *series, const id_list *events, bool has_date) {
    if (collector_needs(series->collector)->given_labels->count)
        return error_create("--label takes one snapshot of a heap; give just one");
    if (!series->events.count) {
        id_list_add(&series->events, events->items, events->count);
        series->has_dates = has_date;
    }
    if (has_date != series->has_dates || events->count != series->events.count ||
        memcmp(events->items, series->events.items, events->count * sizeof *events->items) != 0)
        return error_create("this snapshot is of another kind than the others, and may be of the "
                            "same heap; " SUM_ADVICE);
    return NULL;
}

struct error *series_start_snapshot(struct series *series, const id_list *events,
                                    struct snapshot_origin origin) {
    series->snapshots++;
    if (!series->has_several)
        return collector_needs(series->collector)->at.kind == MOMENT_GIVEN
                   ? error_create("this is one snapshot, with no other moment; leave out --at")
                   : NULL;
    TRY(check_snapshot(series, events, origin.date));
    size_t position;
    TRY(find_process(series, origin, &position));
    series->current = &series->processes.items[position];
    series->lacks_pid |= !origin.pid;
    series->lacks_process |= !origin.pid && !origin.layout;
    struct snapshot_origin *last = &series->current->last;
    last->number = origin.pid ? origin.number : last->number + 1;
    last->pid = MAX(last->pid, origin.pid);
    last->layout = MAX(last->layout, origin.layout);
    if (origin.date)
        collector_set_date(series->collector,
                           (struct clock_reading){.date = origin.date, .time = origin.date});
    for (size_t at = 0; at < events->count; at++)
        if (series->current->values[at].heap)
            TRY(heap_set_time(series->current->values[at].heap,
                              origin.date ? origin.date : last->number * 1000 * MILLISECOND));
    return NULL;
}

struct error *series_add(struct series *series, const struct sample *sample) {
    if (!series->current)
        return collector_add(series->collector, sample);
    size_t at = 0;
    while (series->events.items[at] != sample->event)
        at++;
    struct series_value *value = &series->current->values[at];
    value->total += sample->weight;
    return value->heap
               ? heap_add_to_snapshot(value->heap, heap_sites_intern(&series->sites, sample),
                                      (uint64_t)(sample->weight / WEIGHT_ONE))
               : NULL;
}

struct error *series_end_snapshot(struct series *series) {
    struct series_process *process = series->current;
    series->current = NULL;
    for (size_t at = 0; process && at < series->events.count; at++) {
        struct series_value *value = &process->values[at];
        value->highest_total = MAX(value->highest_total, value->total);
        value->total = 0;
        if (value->heap)
            TRY(heap_end_snapshot(value->heap, process->last.number));
    }
    return NULL;
}

static void tell_of_choices(const struct series *series, struct messages *messages) {
    const struct sample_needs *needs = collector_needs(series->collector);
    size_t processes = series->processes.count;
    if (processes > 1)
        messages_note(messages, "added up %zu processes, each at its own %s", processes,
                      needs->at.kind == MOMENT_END ? "end" : "peak");
    if (!series->lacks_pid || series->snapshots == processes)
        return;
    messages_note(messages,
                  "took snapshots that may be of one process as one heap over time; " SUM_ADVICE);
    if (!series->has_dates && (needs->changes || needs->at.kind == MOMENT_END))
        messages_warn(messages, "the snapshots have no sequence numbers, so they are in the order "
                                "given; a shell puts 10 before 2, and `ls -v` does not");
}

struct error *series_finish(struct series *series, const struct input *input) {
    for (size_t i = 0; i < series->processes.count; i++) {
        for (size_t at = 0; at < series->events.count; at++) {
            const struct series_value *value = &series->processes.items[i].values[at];
            if (value->heap)
                TRY(heap_finish(value->heap, input));
            else
                events_count(collector_events(series->collector), series->events.items[at],
                             value->highest_total, 0);
        }
    }
    tell_of_choices(series, input->messages);
    return NULL;
}
