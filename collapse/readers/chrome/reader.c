#include "collapse/readers/chrome/reader.h"

#include <inttypes.h>

#include "collapse/readers/chrome/compact.h"
#include "collapse/readers/chrome/order.h"
#include "collapse/readers/chrome/spans.h"
#include "collapse/v8/profile.h"

static void tell(const struct input *input, bool is_damage, uint64_t count, const char *what,
                 const char *problem) {
    if (count)
        (is_damage ? messages_warn : messages_note)(input->messages, "%s: %" PRIu64 " %s%s %s",
                                                    input->name, count, what, plural(count),
                                                    problem);
}

static struct error *explain_empty(const struct chrome_document *document) {
    if (document->seen & JSON_BIT(CHROME_STACK_FRAMES))
        return error_create("the trace has its samples in a `stackFrames` table, as Hermes writes "
                            "them, which is not read; open it in speedscope and export that");
    if (document->asynchronous)
        return error_create("the trace has only async spans, which belong to no thread's stack; "
                            "open it in Perfetto");
    if (document->incomplete)
        return error_create("the trace's events lack a valid `ph`, `ts` or `dur`; times are "
                            "microseconds, of up to 73 years");
    return error_create(
        "the trace has neither CPU samples nor spans that take time; record it with the "
        "Performance panel, or with more categories");
}

static struct error *add_samples(struct chrome_profiles *profiles, struct input *input,
                                 struct collector *collector, uint32_t event) {
    TRY(v8_profile_add(&profiles->document, input, collector));
    if (!collector_wants_event(collector, event))
        return NULL;
    tell(input, true, profiles->lost_nodes, "node",
         "missing from the CPU profile, shown as [unknown]");
    tell(input, false, profiles->repeated, "sample",
         "left out, as another profile has the same thread at the same time");
    return NULL;
}

static struct error *add_spans(const struct chrome_document *document, struct input *input,
                               struct collector *collector, uint32_t event,
                               struct chrome_order order) {
    bool is_wanted = collector_wants_event(collector, event);
    if (collector_needs(collector)->counts)
        return is_wanted ? error_create("spans have times but no samples; leave out --samples")
                         : NULL;
    uint64_t overlaps;
    TRY(chrome_spans_add(document, collector, event, MIN(order.first_time, CHROME_TIME_ZERO),
                         &overlaps));
    if (!is_wanted)
        return NULL;
    tell(input, false, document->summaries, "summary span",
         "left out, as other spans have the same time");
    tell(input, false, document->asynchronous, "async span", "left out, as on no thread's stack");
    tell(input, false, order.unclosed, "span", "with no end, counted up to the thread's last span");
    tell(input, false, order.unopened, "span", "with no start left out");
    tell(input, false, order.misnamed, "span", "closed by an end of another name");
    tell(input, false, overlaps, "span",
         "overlapped the end of another; the time of both counts once, for the later");
    if (document->seen & JSON_BIT(CHROME_STACK_FRAMES))
        messages_note(input->messages, "%s: its `stackFrames` are not read", input->name);
    return NULL;
}

/* Times count from the first sample or span, whichever event is kept. None may be below 0. */
static void align_times(struct v8_document *samples, uint64_t first_span,
                        struct collector *collector) {
    uint64_t zero = MIN(first_span, CHROME_TIME_ZERO), first = first_span - zero;
    for (size_t i = 0; i < samples->times.count; i++) {
        samples->times.items[i] += (int64_t)(CHROME_TIME_ZERO - zero);
        first = MIN(first, (uint64_t)samples->times.items[i]);
    }
    collector_see_time(collector, first);
}

static struct error *read_trace(struct chrome_document *document, struct input *input,
                                struct collector *collector) {
    struct json_format format = chrome_format;
    format.take_items = chrome_compact_take_items;
    TRY(json_read(input, &format, document, &document->stop));
    /* A bare array need not be closed. */
    if (document->stop.is_cut && document->events && !document->is_in_event &&
        !(document->seen & JSON_BIT(CHROME_WRAPPER)))
        document->stop.cause = NULL;
    TRY(chrome_profiles_join(&document->profiles, &document->threads));
    struct chrome_order order = chrome_order_spans(&document->threads);
    bool has_samples = document->profiles.document.samples.count;
    TRY(json_report_stop(&document->stop, has_samples || order.count, input));
    tell(input, true, document->profiles.untimed, "sample", "skipped for lack of a time");
    if (!has_samples && !order.count)
        return explain_empty(document);
    tell(input, true, document->incomplete, "event", "skipped for a bad `ph`, `ts` or `dur`");

    uint32_t events[2];
    id_list declared = {.items = events};
    if (has_samples)
        events[declared.count++] = collector_event(collector, V8_CPU_EVENT, "us");
    if (order.count)
        events[declared.count++] = collector_event(collector, SPAN("spans"), "us");
    collector_declare_events(collector, &declared, 0);
    align_times(&document->profiles.document, order.first_time, collector);
    if (has_samples)
        TRY(add_samples(&document->profiles, input, collector, events[0]));
    return order.count ? add_spans(document, input, collector, events[has_samples], order) : NULL;
}

struct error *chrome_read(struct input *input, struct collector *collector) {
    struct chrome_document document = {.profiles.document.keeps_lines =
                                           collector_locations(collector)->frames.detail.lines};
    struct error *error = read_trace(&document, input, collector);
    chrome_document_deinit(&document);
    return error;
}

bool chrome_recognise(struct span start, bool whole) {
    (void)whole;
    uint64_t roles = json_survey(start, &chrome_format);
    return roles & JSON_BIT(CHROME_WRAPPER) ? roles & JSON_BIT(CHROME_EVENTS)
                                            : roles & JSON_BIT(CHROME_FIRST_FIELD + CHROME_PHASE);
}
