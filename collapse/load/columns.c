#include "collapse/load/columns.h"

#include <stdlib.h>

/* With --event all, the events of all inputs meet by name. */
static uint32_t column_named(const struct profile *result, const struct event *event) {
    struct measure named = {0};
    measure_add_event(&named, span_of(event->family));
    uint32_t at = 0;
    for (; at < result->columns.count; at++) {
        const char *name = profile_measure(result, at)->event;
        if (strcmp(name ? name : "", named.event ? named.event : "") == 0)
            break;
    }
    measure_deinit(&named);
    return at;
}

static struct error *describe(struct measure *measure, const struct event *event,
                              const struct events *events) {
    /* The twins of a hybrid CPU keep their own names where they are listed one by one. */
    bool is_listed = events->is_list &&
                     span_equal(event->name, span_of(events->wanted.items[event->wanted_position]));
    measure_add_event(measure, is_listed ? event->name : span_of(event->family));
    if (event->folded)
        return NULL;
    if (event->unit && measure->unit && strcmp(event->unit, measure->unit) != 0 &&
        events->wanted.count > 1 && !events_keep_apart(events))
        return error_create("cannot add %s, which is in %s, to %s; keep the events apart with "
                            "--event A,B, or count them with --samples",
                            event->family, event->unit, measure->unit);
    return measure_add(measure, &(struct measure){.unit = event->unit,
                                                  .lacks_unit = !event->unit,
                                                  .samples = weight_of(event->samples),
                                                  .total = event->total,
                                                  .moment = event->moment});
}

/* Fills in TARGETS, which is by the collector's column. */
static struct error *choose_columns(struct collector *collector, struct column_plan plan,
                                    uint32_t *targets) {
    const struct events *events = &collector->events;
    struct profile *result = collector->options.result;
    bool is_apart = events_keep_apart(events) && !plan.one_value_for;
    if (!is_apart)
        TRY(measure_add(&result->columns.items[plan.column].measure,
                        profile_measure(&collector->named, SUM_COLUMN)));
    for (size_t i = 0; i < events->sampled.count; i++) {
        uint32_t id = events->sampled.items[i];
        const struct event *event = &events->list.items[id];
        if (event->fate != EVENT_KEPT)
            continue;
        uint32_t target = !is_apart           ? plan.column
                          : events->keeps_all ? column_named(result, event)
                                              : event->wanted_position;
        TRY(profile_need_columns(result, target + 1));
        struct column *column = &result->columns.items[target];
        column->input_position = events->keeps_all ? id : target;
        if (event->column >= FIXED_COLUMNS && event->column != NO_ID) {
            targets[event->column] = target;
            TRY(measure_add(&column->measure, profile_measure(&collector->named, event->column)));
        }
        TRY(describe(&column->measure, event, events));
    }
    return NULL;
}

struct error *columns_fill(struct collector *collector, struct column_plan plan,
                           bool *has_dropped) {
    struct profile *named = &collector->named;
    uint32_t targets[MAX_COLUMNS];
    memset(targets, 0xFF, sizeof targets);
    targets[SUM_COLUMN] = plan.column;
    targets[FIRST_COUNT_COLUMN] = plan.first_count;
    if (plan.one_value_for)
        TRY(events_check_one_value(&collector->events, plan.one_value_for));
    TRY(choose_columns(collector, plan, targets));
    for (size_t i = 0; i < named->columns.count; i++)
        *has_dropped |= targets[i] == NO_ID && named->columns.items[i].values.count;
    return profile_move_stacks(collector->options.result, named, targets);
}

static bool are_same(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

struct error *columns_check_run(const struct measure *run, struct measure firsts[SIDES],
                                enum side side) {
    /* The total marks that a side has its first. */
    if (!firsts[side].total) {
        TRY(measure_add(&firsts[side], run));
        firsts[side].total = WEIGHT_ONE;
    }
    const char *unit = firsts[BEFORE].unit, *event = firsts[side].event;
    if (!are_same(run->unit, unit))
        return error_create(
            "this run is in %s, but the first is in %s; make all runs the same way, and "
            "any folded text with --header",
            run->unit ? run->unit : "an unknown unit", unit ? unit : "an unknown unit");
    if (run->event && event &&
        !span_equal(event_without_modifiers(span_of(run->event)),
                    event_without_modifiers(span_of(event))))
        return error_create(
            "this run measures %s, but the first in its folder %s; make all runs the same way",
            run->event, event);
    return NULL;
}

struct error *columns_settle_units(struct profile *profile) {
    for (size_t i = 0; i < profile->columns.count; i++) {
        struct measure *measure = &profile->columns.items[i].measure;
        if (!measure->lacks_unit)
            continue;
        if (measure->unit && !measure_counts_samples(measure))
            return error_create("cannot mix %s with a tracer's counts of unknown unit; fold each "
                                "input by itself",
                                measure->unit);
        free(measure->unit);
        measure->unit = NULL;
        measure->samples = 0;
    }
    return NULL;
}
