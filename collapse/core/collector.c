#include "collapse/core/collector.h"

#include <inttypes.h>

#include "collapse/writers/pprof.h"
#include "lib/folded/folded_write.h"

/* fold has no BEFORE, and counts each stack's samples there, so that filters keep them exact. */
#define SAMPLES BEFORE

struct error *collector_init(struct collector *collector, const struct fold_settings *settings,
                             struct messages *messages) {
    *collector = (struct collector){
        .settings = settings,
        .messages = messages,
        .profile.keep_order = settings->flamechart,
        .events.wanted = settings->events,
    };
    return settings->time ? time_range_parse(&collector->range, settings->time) : NULL;
}

void collector_deinit(struct collector *collector) {
    profile_deinit(&collector->profile);
    events_deinit(&collector->events);
    header_deinit(&collector->header);
    id_map_deinit(&collector->threads);
}

void collector_start_input(struct collector *collector) {
    collector->has_first_time = false;
}

uint32_t collector_event(struct collector *collector, struct span name, const char *unit) {
    return events_intern(&collector->events, name, collector->settings->samples ? "samples" : unit,
                         false);
}

void collector_declare(struct collector *collector, const id_list *events, size_t preferred) {
    for (size_t i = 0; i < events->count; i++) {
        struct event *event =
            &collector->events.list.items[events->items[(preferred + i) % events->count]];
        if (!event->sampled)
            events_decide(&collector->events, event);
    }
}

void collector_see_time(struct collector *collector, uint64_t time) {
    if (!collector->has_first_time)
        collector->first_time = time;
    collector->has_first_time = true;
}

static bool is_in_range(struct collector *collector, uint64_t time) {
    collector_see_time(collector, time);
    bool inside = time_range_holds(&collector->range, collector->first_time, time);
    collector->outside_range += !inside;
    return inside;
}

static uint32_t thread_of(struct collector *collector, int32_t tid) {
    if (!collector->profile.keep_order)
        return 0;
    return id_map_intern(&collector->threads, (uint32_t)tid);
}

struct error *collector_add(struct collector *collector, struct profile *profile,
                            const struct sample *sample) {
    const struct fold_settings *settings = collector->settings;
    if (settings->time && !sample->has_time)
        return error_create("--time needs timestamps, and this input has none");
    if (settings->time && !is_in_range(collector, sample->time))
        return NULL;

    struct event *event = &collector->events.list.items[sample->event];
    weight_t weight = weight_of(settings->samples ? MAX(sample->count, 1) : sample->period);
    if (!event->sampled)
        events_decide(&collector->events, event);
    event->samples += sample->count;
    event->total = MIN(event->total + weight, WEIGHT_MAX);
    if (event->fate == EVENT_LEFT_OUT || settings->list)
        return NULL;
    struct stack stack = {
        .frames = sample->frames,
        .depth = sample->depth,
        .group = event->fate == EVENT_PROVISIONAL ? sample->event + 1 : 0,
        .weights = {[AFTER] = weight, [SAMPLES] = weight_of(sample->count)},
    };
    return profile_place(
        profile, &stack,
        (struct placing){.thread = thread_of(collector, sample->tid), .hash = sample->hash});
}

struct error *collector_add_interval(struct collector *collector, struct profile *profile,
                                     struct sample *sample, uint64_t end) {
    if (collector->settings->time)
        time_range_clip(&collector->range, collector->first_time, &sample->time, &end);
    /* Rounding each end gives what perf script's microseconds give. */
    sample->period = end / 1000 - sample->time / 1000;
    return collector_add(collector, profile, sample);
}

void collector_report_recording(struct collector *collector, const char *name, bool no_stacks,
                                uint64_t lost) {
    if (no_stacks)
        messages_note(collector->messages,
                      "%s: no call stacks in this recording; record with perf record -g", name);
    if (lost)
        (collector->settings->allow_lost ? messages_note : messages_warn)(
            collector->messages,
            "%s: the kernel lost %" PRIu64 " sample%s while recording; record with a "
            "lower -F or a larger -m",
            name, lost, plural(lost));
}

static bool keep_chosen(struct stack *stack, void *context) {
    const struct events *events = context;
    uint32_t group = stack->group;
    stack->group = 0;
    return !group || events->list.items[group - 1].fate == EVENT_KEPT;
}

/* A waker's stack hangs from the top, leaf lowest. Only now are its inlined frames all there. */
static bool turn_waker(struct stack *stack, void *context) {
    const uint32_t *separator = context;
    uint32_t at = 0;
    while (at < stack->depth && stack->frames[at++] != *separator)
        continue;
    frames_reverse(stack->frames + at, stack->depth - at);
    return true;
}

/* Adds the events that were kept to what folded inputs said. */
static struct error *complete_header(struct collector *collector) {
    struct header *header = &collector->header;
    for (size_t i = 0; i < collector->events.list.count; i++) {
        const struct event *event = &collector->events.list.items[i];
        if (event->fate != EVENT_KEPT || event->folded)
            continue;
        header_add_event(header, span_of(event->family));
        /* Summing events of different units is the user's choice, until a header must name one. */
        if (collector->settings->header || !collector->settings->events.count)
            TRY(header_add_unit(header, span_of(event->unit)));
        TRY(weight_add(&header->samples, weight_of(event->samples)));
        TRY(weight_add(&header->total, event->total));
    }
    return NULL;
}

static struct error *apply_filters(struct collector *collector) {
    struct profile *profile = &collector->profile;
    size_t before = profile->stacks.count;
    TRY(filters_apply(&collector->settings->filters, profile));
    if (before && !profile->stacks.count)
        messages_warn(collector->messages, "no samples are left; check --focus and --ignore");
    /* Folded input keeps the totals that it came with, so that its sample count shows as an
     * estimate. */
    if (!collector->has_folded) {
        collector->header.samples = profile->totals[SAMPLES];
        collector->header.total = profile->totals[AFTER];
    }
    return NULL;
}

static void explain_emptiness(struct collector *collector) {
    if (collector->outside_range)
        messages_warn(collector->messages,
                      "all %" PRIu64 " samples are outside --time %s; the first is at %" PRIu64
                      ".%06" PRIu64 ", and +A,+B counts from there",
                      collector->outside_range, collector->settings->time,
                      collector->first_time / 1000000000, collector->first_time / 1000 % 1000000);
    else
        messages_warn(collector->messages,
                      "no samples in the input; check the step that recorded it");
}

struct error *collector_write(struct collector *collector, struct output *output) {
    struct profile *profile = &collector->profile;
    if (collector->settings->list) {
        events_list(&collector->events, &output->buffer);
        return messages_check_strict(collector->messages);
    }
    bool any_sample = false;
    for (size_t i = 0; i < collector->events.list.count; i++)
        any_sample |= collector->events.list.items[i].sampled;
    if (any_sample)
        TRY(events_settle(&collector->events, collector->messages));
    if (collector->settings->events.count)
        profile_edit(profile, keep_chosen, &collector->events);
    if (collector->settings->wakeup)
        profile_edit(profile, turn_waker, &(uint32_t){names_find(&profile->names, WAKER_MARK)});
    if (!profile->stacks.count)
        explain_emptiness(collector);
    TRY(complete_header(collector));
    TRY(apply_filters(collector));
    TRY(messages_check_strict(collector->messages));
    if (collector->settings->to == TO_PPROF)
        return pprof_write(profile, &collector->header,
                           !collector->has_folded && collector->header.samples, output);
    if (collector->settings->header)
        header_format(&collector->header, &output->buffer);
    return folded_write(profile, false, output, collector->settings->parallelism.workers);
}
