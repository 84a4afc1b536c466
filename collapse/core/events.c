#include "collapse/core/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/utf8.h"

enum fit { FIT_NONE, FIT_WITHOUT_MODIFIERS, FIT_FAMILY, FIT_EXACT };

enum { MOST_NAMED = 20 };

void events_deinit(struct events *events) {
    for (size_t i = 0; i < events->list.count; i++) {
        free(events->list.items[i].unit);
        free(events->list.items[i].family);
    }
    free(events->list.items);
    names_deinit(&events->keys);
}

/* cpu_core/cycles/P, cpu_atom/cycles/P and cpu/cycles/P are all cycles:P. */
static char *family_of(struct span name) {
    struct span rest = name, pmu = span_cut(&rest, '/');
    bool core = span_equal(pmu, SPAN("cpu")) || span_starts(pmu, SPAN("cpu_")) ||
                span_starts(pmu, SPAN("armv"));
    if (!core || !span_find(rest, '/'))
        return xstrndup(name.data, name.size);
    struct span event = span_cut(&rest, '/');
    span_eat(&rest, SPAN(":"));
    return xasprintf("%.*s%s%.*s", SPAN_ARGS(event), rest.size ? ":" : "", SPAN_ARGS(rest));
}

static bool is_modifier(char c) {
    return span_find(SPAN("ukhIGHpPSDWebR"), c) != NULL;
}

/* cycles:ppp is cycles, cpu-clock/freq=99/u is cpu-clock, and msr/tsc/u is msr/tsc/. */
static struct span without_modifiers(struct span name) {
    size_t size = name.size;
    while (size && is_modifier(name.data[size - 1]))
        size--;
    struct span bare = span_head(name, size);
    if (!span_eat_end(&bare, SPAN(":")) && span_last(bare) != '/')
        return name;
    return bare;
}

static struct span without_terms(struct span name) {
    return span_cut(&name, '/');
}

static enum fit fit_of(const struct event *event, const char *wanted) {
    struct span name = span_of(wanted), family = span_of(event->family);
    if (span_equal(event->name, name))
        return FIT_EXACT;
    if (span_equal(family, name))
        return FIT_FAMILY;
    char *wanted_family = family_of(name);
    struct span bare = without_modifiers(family);
    struct span wanted_bare = without_modifiers(span_of(wanted_family));
    bool fits = span_equal(bare, wanted_bare) || span_equal(without_terms(bare), wanted_bare);
    free(wanted_family);
    return fits ? FIT_WITHOUT_MODIFIERS : FIT_NONE;
}

struct span events_bare_name(struct span name) {
    return without_terms(without_modifiers(name));
}

const char *events_period_unit(struct span name) {
    struct span bare = events_bare_name(name);
    bool clock = span_equal(bare, SPAN("cpu-clock")) || span_equal(bare, SPAN("task-clock")) ||
                 span_equal(bare, SPAN("offcpu-time"));
    return clock ? "ns" : "events";
}

uint32_t events_intern(struct events *events, struct span name, const char *unit, bool folded) {
    char *key = xasprintf("%.*s\n%s\n%d", SPAN_ARGS(name), unit ? unit : "", folded);
    uint32_t id = names_intern(&events->keys, span_of(key));
    free(key);
    if (id == events->list.count) {
        struct span stored = names_get(&events->keys, id);
        *VECTOR_PUSH(events->list) = (struct event){
            .name = span_cut(&stored, '\n'),
            .unit = unit ? xasprintf("%s", unit) : NULL,
            .family = family_of(name),
            .folded = folded,
        };
    }
    return id;
}

void events_decide(struct events *events, struct event *event) {
    event->sampled = true;
    enum fit best = FIT_NONE;
    for (size_t i = 0; i < events->wanted.count; i++)
        best = MAX(best, fit_of(event, events->wanted.items[i]));
    if (!events->wanted.count) {
        if (!events->first_family && event->name.size)
            events->first_family = event->family;
        /* Samples of no named event cannot be told from the chosen one's. */
        bool same = !event->name.size || strcmp(event->family, events->first_family) == 0;
        best = same ? FIT_EXACT : FIT_NONE;
    }
    event->fate = best == FIT_EXACT ? EVENT_KEPT : best ? EVENT_PROVISIONAL : EVENT_LEFT_OUT;
}

/* Lists the events that have samples: all of them, or those left out. The caller frees it. */
static char *describe(const struct events *events, bool only_left_out) {
    struct buffer text = {0};
    size_t count = 0;
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        if (!event->sampled || !event->name.size ||
            (only_left_out && (event->fate == EVENT_KEPT || !event->total)))
            continue;
        if (count++ < MOST_NAMED)
            buffer_printf(&text, "%s%.*s", text.size ? ", " : "", SPAN_ARGS(event->name));
        if (count <= MOST_NAMED && event->samples)
            buffer_printf(&text, " (%" PRIu64 " sample%s)", event->samples, plural(event->samples));
    }
    if (count > MOST_NAMED)
        buffer_printf(&text, " and %zu more", count - MOST_NAMED);
    buffer_string(&text);
    return text.data;
}

static struct error *keep_best_fits(struct events *events, const char *wanted) {
    enum fit best = FIT_NONE;
    for (size_t i = 0; i < events->list.count; i++)
        if (events->list.items[i].sampled)
            best = MAX(best, fit_of(&events->list.items[i], wanted));
    for (size_t i = 0; best && i < events->list.count; i++)
        if (events->list.items[i].sampled && fit_of(&events->list.items[i], wanted) == best)
            events->list.items[i].fate = EVENT_KEPT;
    if (best)
        return NULL;
    char *present = describe(events, false);
    struct error *error = error_create("no samples of the event '%s'; the input has %s", wanted,
                                       *present ? present : "no named event");
    free(present);
    return error;
}

struct error *events_settle(struct events *events, struct messages *messages) {
    for (size_t i = 0; i < events->wanted.count; i++)
        TRY(keep_best_fits(events, events->wanted.items[i]));
    if (events->wanted.count)
        return NULL;
    char *left_out = describe(events, true);
    if (*left_out)
        messages_note(messages, "kept the event %s and left out %s; choose with --event",
                      events->first_family, left_out);
    free(left_out);
    return NULL;
}

void events_list(const struct events *events, struct buffer *out) {
    struct buffer total = {0};
    buffer_printf(out, "%10s %20s  %-8s %s\n", "samples", "total", "unit", "event");
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        total.size = 0;
        weight_format(&total, event->total);
        if (event->samples)
            buffer_printf(out, "%10" PRIu64, event->samples);
        else
            buffer_printf(out, "%10s", "-");
        buffer_printf(&total, "  %-8s %.*s", event->unit ? event->unit : "-",
                      SPAN_ARGS(event->name.size ? event->name : SPAN("-")));
        buffer_printf(out, " %*s", MAX(20 - (int)strcspn(buffer_string(&total), " "), 0), "");
        utf8_add_printable(out, buffer_span(&total));
        buffer_add_char(out, '\n');
    }
    buffer_deinit(&total);
}
