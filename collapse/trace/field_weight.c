#include "collapse/trace/field_weight.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_LIST = 2000 };

struct weighed_event {
    uint32_t id;
    bool has_field;
};

void field_weight_deinit(struct field_weight *weight) {
    names_deinit(&weight->names);
    free(weight->events.items);
    buffer_deinit(&weight->alternatives);
}

static const char *unit_of(struct span event, const char *field) {
    bool is_size = !strcmp(field, "count") || !strcmp(field, "len") || !strcmp(field, "size");
    return strstr(field, "bytes") || (is_size && span_starts(event, SPAN("syscalls:"))) ? "bytes"
                                                                                        : field;
}

static void list_fields(struct buffer *out, struct span event, const struct payload *payload) {
    if (out->size > LONGEST_LIST)
        return;
    buffer_printf(out, "; %.*s has ", SPAN_ARGS(event.size ? event : SPAN("the event")));
    size_t start = out->size;
    payload_list_numbers(payload, out);
    if (out->size == start)
        buffer_add_string(out,
                          payload->format || !span_trim(payload->bytes).size
                              ? "none; record a tracepoint, as in `perf record -e kmem:kmalloc -g`"
                              : "none that the text names; give fold the recording itself");
}

static struct error *no_such_field(struct field_weight *weight) {
    return error_create("--weight %s: no such numeric field%s", weight->field,
                        buffer_string(&weight->alternatives));
}

/* An event without the field is left out, and is an error only if it was asked for. */
static struct error *meet_event(struct field_weight *weight, struct span name,
                                const struct payload *payload) {
    struct collector *collector = weight->collector;
    const char *field = weight->field;
    int64_t value;
    bool has_field = payload_number(payload, field, &value);
    uint32_t id = collector_event(collector, name, has_field ? unit_of(name, field) : "samples");
    *VECTOR_PUSH(weight->events) = (struct weighed_event){.id = id, .has_field = has_field};
    weight->found |= has_field;
    if (has_field)
        return NULL;
    bool is_wanted = events_decide_against(collector_events(collector), id);
    if (is_wanted)
        weight->alternatives.size = 0;
    list_fields(&weight->alternatives, name, payload);
    return is_wanted ? no_such_field(weight) : NULL;
}

struct error *field_weight_add(struct field_weight *weight, struct sample *sample,
                               struct span event, const struct payload *payload) {
    uint32_t at = names_intern(&weight->names, event);
    if (at == weight->events.count)
        TRY(meet_event(weight, event, payload));
    int64_t value = 1;
    bool readable =
        !weight->events.items[at].has_field || payload_number(payload, weight->field, &value);
    /* The period of these tracepoints is their delay, and not a number of events. */
    bool thinned = weight->events.items[at].has_field && sample->weight > WEIGHT_ONE &&
                   !span_starts(event, SPAN("sched:sched_stat_"));
    sample->event = weight->events.items[at].id;
    sample->weight = weight_of((uint64_t)value);
    if (readable && value >= 0)
        TRY(collector_add(weight->collector, sample));
    if (collector_wants_event(weight->collector, sample->event)) {
        weight->unreadable += !readable;
        weight->negative += readable && value < 0;
        weight->thinned += thinned;
    }
    return NULL;
}

struct error *field_weight_finish(struct field_weight *weight, const char *input_name) {
    struct messages *messages = collector_messages(weight->collector);
    const char *field = weight->field;
    if (weight->events.count && !weight->found)
        return no_such_field(weight);
    if (weight->unreadable)
        messages_warn(messages, "%s: skipped %" PRIu64 " damaged sample%s with no %s", input_name,
                      weight->unreadable, plural(weight->unreadable), field);
    if (weight->thinned)
        messages_warn(
            messages,
            "%s: only some events were sampled, so the sum of %s is too low; record with -c 1",
            input_name, field);
    if (weight->negative)
        messages_note(messages,
                      "%s: left out %" PRIu64 " sample%s whose %s is negative, or 2^63 or more",
                      input_name, weight->negative, plural(weight->negative), field);
    return NULL;
}
