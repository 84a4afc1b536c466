#include "collapse/core/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/utf8.h"

enum fit { FIT_NONE, FIT_WITHOUT_MODIFIERS, FIT_FAMILY, FIT_EXACT };

enum { MOST_NAMED = 20 };

/* A comma between slashes, as in `cpu/event=0x3c,umask=0/`, is part of a name. */
static void add_wanted(struct events *events, const char *text) {
    bool is_in_terms = false;
    for (const char *start = text, *at = text;; at++) {
        is_in_terms ^= *at == '/';
        if (*at && (*at != ',' || is_in_terms))
            continue;
        *VECTOR_PUSH(events->wanted) = arena_copy(&events->text, start, (size_t)(at - start));
        if (!*at)
            return;
        start = at + 1;
    }
}

struct error *events_init(struct events *events, const string_list *given) {
    *events = (struct events){0};
    for (size_t i = 0; i < given->count; i++) {
        events->keeps_all |= strcmp(given->items[i], "all") == 0;
        if (!events->keeps_all)
            add_wanted(events, given->items[i]);
    }
    events->is_list = events->wanted.count > given->count;
    if (given->count > 1 && events_keep_apart(events))
        return error_create("a repeated --event sums events, and A,B or all keeps them apart; "
                            "give one kind");
    return NULL;
}

void events_deinit(struct events *events) {
    free(events->wanted.items);
    free(events->sampled.items);
    arena_deinit(&events->text);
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

/* `cpu-clock/freq=99/` is cpu-clock. */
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
    struct span bare = event_without_modifiers(family);
    struct span wanted_bare = event_without_modifiers(span_of(wanted_family));
    bool fits = span_equal(bare, wanted_bare) || span_equal(without_terms(bare), wanted_bare);
    free(wanted_family);
    return fits ? FIT_WITHOUT_MODIFIERS : FIT_NONE;
}

struct span events_bare_name(struct span name) {
    return without_terms(event_without_modifiers(name));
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
            .column = NO_ID,
            .folded = folded,
        };
    }
    return id;
}

static enum fit find_best_fit(const struct events *events, struct event *event) {
    enum fit best = FIT_NONE;
    for (uint32_t i = 0; i < events->wanted.count; i++) {
        enum fit fit = fit_of(event, events->wanted.items[i]);
        event->wanted_position = fit > best ? i : event->wanted_position;
        best = MAX(best, fit);
    }
    return best;
}

static bool set_fate(struct events *events, uint32_t id, enum fit fit) {
    struct event *event = &events->list.items[id];
    if (event->fate == EVENT_UNDECIDED) {
        event->fate = fit == FIT_EXACT ? EVENT_KEPT : fit ? EVENT_PROVISIONAL : EVENT_LEFT_OUT;
        *VECTOR_PUSH(events->sampled) = id;
    }
    return event->fate != EVENT_LEFT_OUT;
}

bool events_decide(struct events *events, uint32_t id) {
    struct event *event = &events->list.items[id];
    if (events->wanted.count)
        return events_decide_against(events, id);
    if (!events->first_family && event->name.size && event->fate == EVENT_UNDECIDED)
        events->first_family = event->family;
    /* Samples of no named event cannot be told from the chosen one's. */
    bool is_kept = events->keeps_all || !event->name.size ||
                   (events->first_family && strcmp(event->family, events->first_family) == 0);
    return set_fate(events, id, is_kept ? FIT_EXACT : FIT_NONE);
}

bool events_decide_against(struct events *events, uint32_t id) {
    return set_fate(events, id, find_best_fit(events, &events->list.items[id]));
}

struct error *events_add_folded(struct events *events, const struct measure *measure,
                                weight_t total, struct event **event) {
    uint32_t id =
        events_intern(events, span_of(measure->event ? measure->event : ""), measure->unit, true);
    *event = &events->list.items[id];
    (*event)->samples += (uint64_t)(measure_samples(measure, total) + 0.5);
    (*event)->total += total;
    bool is_unwanted = events->wanted.count && !find_best_fit(events, *event);
    if (is_unwanted && measure->event)
        return error_create(
            "its header says %s, which --event does not ask for; leave the file out",
            measure->event);
    if (is_unwanted && events->is_list)
        return error_create("it does not say which event it holds; make it with fold --header");
    set_fate(events, id, FIT_EXACT);
    return NULL;
}

/* Appends an event for people. Its modifiers are left out unless they tell it from another. */
static void add_name(struct buffer *out, const struct events *events, struct span name) {
    size_t namesakes = 0;
    for (size_t i = 0; i < events->list.count; i++)
        namesakes +=
            span_equal(events_bare_name(events->list.items[i].name), events_bare_name(name));
    if (namesakes > 1)
        buffer_add(out, name);
    else
        event_format(out, name);
}

/* Lists the events that have samples: all of them, or those left out. The caller frees it. */
static char *describe(const struct events *events, bool only_left_out) {
    struct buffer text = {0};
    size_t count = 0;
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        if (event->fate == EVENT_UNDECIDED || !event->name.size ||
            (only_left_out && (event->fate == EVENT_KEPT || !event->total)) ||
            count++ >= MOST_NAMED)
            continue;
        buffer_add_string(&text, text.size ? ", " : "");
        add_name(&text, events, event->name);
        if (event->samples)
            buffer_printf(&text, " (%" PRIu64 " sample%s)", event->samples, plural(event->samples));
    }
    if (count > MOST_NAMED)
        buffer_printf(&text, " and %zu more", count - MOST_NAMED);
    buffer_string(&text);
    return text.data;
}

static struct error *keep_best_fits(struct events *events, uint32_t position) {
    const char *wanted = events->wanted.items[position];
    enum fit best = FIT_NONE;
    for (size_t i = 0; i < events->sampled.count; i++)
        best = MAX(best, fit_of(&events->list.items[events->sampled.items[i]], wanted));
    for (size_t i = 0; best && i < events->sampled.count; i++) {
        struct event *event = &events->list.items[events->sampled.items[i]];
        if (fit_of(event, wanted) != best)
            continue;
        if (events->is_list && event->wanted_position != position)
            return error_create("--event names %s twice; give each event once", event->family);
        event->fate = EVENT_KEPT;
    }
    if (best)
        return NULL;
    char *present = describe(events, false);
    struct error *error = error_create("no samples of the event '%s'; the input has %s", wanted,
                                       *present ? present : "no named event");
    free(present);
    return error;
}

struct error *events_settle(struct events *events, struct messages *messages) {
    for (uint32_t i = 0; i < events->wanted.count && events->sampled.count; i++)
        TRY(keep_best_fits(events, i));
    if (!events->first_family || events->keeps_all)
        return NULL;
    char *left_out = describe(events, true);
    struct buffer kept = {0};
    add_name(&kept, events, span_of(events->first_family));
    if (*left_out)
        messages_doubt(messages, NULL, (struct doubt){DOUBT_OTHER},
                       "kept the event %s and left out %s; choose with --event, or give flame or "
                       "foldtop --event all",
                       buffer_string(&kept), left_out);
    buffer_deinit(&kept);
    free(left_out);
    return NULL;
}

struct error *events_check_one_value(const struct events *events, const char *holder) {
    bool has_several = events->is_list;
    const char *family = NULL;
    for (size_t i = 0; i < events->list.count && events->keeps_all; i++) {
        const struct event *event = &events->list.items[i];
        if (event->fate != EVENT_KEPT)
            continue;
        has_several |= family && strcmp(family, event->family) != 0;
        family = event->family;
    }
    if (!has_several)
        return NULL;
    char *choices = describe(events, false);
    struct error *error =
        error_create("%s holds one value; give --event one of %s, or use foldtop, flame or fold "
                     "--to pprof, which take several",
                     holder, *choices ? choices : "the events");
    free(choices);
    return error;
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
