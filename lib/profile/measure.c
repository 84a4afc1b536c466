#include "lib/profile/measure.h"

#include <stdlib.h>

#include "lib/base/utf8.h"
#include "lib/profile/unit.h"

void measure_deinit(struct measure *measure) {
    free(measure->event);
    free(measure->unit);
    *measure = (struct measure){0};
}

/* A header's value must be one word, so blanks and control characters become underscores. */
static char *copy_word(struct span text) {
    struct buffer word = {0};
    while (text.size) {
        uint32_t character = utf8_next(&text);
        utf8_add(&word, character == ' ' || utf8_is_control(character) ? '_' : character);
    }
    buffer_string(&word);
    return word.data;
}

static bool has_event(const char *events, struct span event) {
    for (struct span rest = span_of(events); rest.size;)
        if (span_equal(span_cut(&rest, '+'), event))
            return true;
    return false;
}

void measure_add_event(struct measure *measure, struct span event) {
    while (event.size) {
        char *word = copy_word(span_cut(&event, '+'));
        char *old = measure->event;
        if (*word && !(old && has_event(old, span_of(word)))) {
            measure->event = xasprintf("%s%s%s", old ? old : "", old ? "+" : "", word);
            free(old);
        }
        free(word);
    }
}

struct error *measure_add_unit(struct measure *measure, struct span unit) {
    char *word = copy_word(unit);
    struct error *error = NULL;
    if (*word && !measure->unit) {
        measure->unit = word;
        return NULL;
    }
    if (*word && strcmp(measure->unit, word) != 0)
        error = error_create("cannot mix the units %s and %s; fold each input the same way, from "
                             "the same kind of event",
                             measure->unit, word);
    free(word);
    return error;
}

struct error *measure_add(struct measure *measure, const struct measure *other) {
    if (other->event)
        measure_add_event(measure, span_of(other->event));
    if (other->unit)
        TRY(measure_add_unit(measure, span_of(other->unit)));
    moment_add(&measure->moment, &other->moment);
    measure->is_from_text |= other->is_from_text;
    measure->lacks_unit |= other->lacks_unit;
    measure->shortfall += other->shortfall;
    measure->may_end_early |= other->may_end_early;
    TRY(weight_add(&measure->samples, other->samples));
    return weight_add(&measure->total, other->total);
}

static bool is(const char *text, const char *wanted) {
    return text && strcmp(text, wanted) == 0;
}

enum measure_kind measure_kind(const struct measure *measure) {
    const char *event = measure->event;
    if (!is(measure->unit, "us"))
        return is(measure->unit, "bytes") ? MEASURE_BYTES : MEASURE_OTHER;
    /* With --event, waits are named after the event that showed them. */
    if (is(event, "off-cpu") || is(event, "context-switches") || is(event, "sched:sched_switch"))
        return MEASURE_WAITING;
    return is(event, "wall") ? MEASURE_WALL : MEASURE_OTHER;
}

/* NAMES ends with NULL. */
static bool is_any(const char *text, const char *const *names) {
    while (*names && !is(text, *names))
        names++;
    return *names;
}

bool measure_is_exact(const struct measure *measure) {
    /* The events of JFR and of Go that are drawn, and those that time each wait. */
    static const char *const drawn_bytes[] = {"alloc", "alloc-tlab", "live", NULL};
    static const char *const waits[] = {"lock",        "native-lock",  "park",       "delay",
                                        "contentions", "file-read",    "file-write", "file-force",
                                        "socket-read", "socket-write", NULL};
    if (measure_kind(measure) == MEASURE_BYTES)
        return !is_any(measure->event, drawn_bytes);
    if (measure_kind(measure) == MEASURE_WAITING || is_any(measure->event, waits))
        return true;
    /* An event with a period of 1. */
    return measure->unit && !measure_counts_samples(measure) && measure->samples &&
           measure->samples == measure->total;
}

bool measure_counts_samples(const struct measure *measure) {
    return is(measure->unit, "samples");
}

double measure_samples(const struct measure *measure, weight_t total) {
    double samples = weight_to_double(measure->samples);
    if (!measure_is_estimate(measure, total))
        return samples;
    return samples * weight_to_double(total) / weight_to_double(measure->total);
}

void measure_format_amount(const struct measure *measure, weight_t weight, struct buffer *out) {
    static const struct {
        const char *from, *to;
        uint64_t size;
    } scales[] = {{"ns", "s", 1000000000},      {"ns", "ms", 1000000},
                  {"ns", "us", 1000},           {"us", "s", 1000000},
                  {"us", "ms", 1000},           {"ms", "s", 1000},
                  {"bytes", "TiB", 1ULL << 40}, {"bytes", "GiB", 1 << 30},
                  {"bytes", "MiB", 1 << 20},    {"bytes", "KiB", 1 << 10}};
    const char *unit = measure->unit ? measure->unit : UNKNOWN_UNIT_WORD;
    weight_t shown = weight, hundredth = WEIGHT_ONE / 100;
    for (size_t i = 0; i < ARRAY_SIZE(scales); i++) {
        if (is(unit, scales[i].from) && weight >= weight_of(scales[i].size)) {
            shown = (weight / scales[i].size + hundredth / 2) / hundredth * hundredth;
            unit = scales[i].to;
            break;
        }
    }
    weight_format_grouped(out, shown);
    buffer_printf(out, " %s", unit);
    if (!measure->samples || measure_counts_samples(measure))
        return;
    buffer_add_string(out, measure_is_estimate(measure, weight) ? " (about " : " (");
    weight_format_grouped(out,
                          weight_of((uint64_t)MIN(measure_samples(measure, weight) + 0.5, 1e19)));
    buffer_add_string(out, " samples)");
}

void measure_format_weight(const struct measure *measure, weight_t weight, struct buffer *out) {
    if (measure->unit && weight)
        measure_format_amount(&(struct measure){.unit = measure->unit}, weight, out);
    else
        weight_format_grouped(out, weight);
}

struct span event_without_modifiers(struct span event) {
    struct span bare = event;
    while (bare.size && span_find(SPAN("ukhIGHpPSDWebR"), span_last(bare)))
        bare.size--;
    return span_eat_end(&bare, SPAN(":")) || span_last(bare) == '/' ? bare : event;
}

void event_format(struct buffer *out, struct span events) {
    while (events.size) {
        struct span event = span_cut(&events, '+'), name = event_without_modifiers(event);
        struct span modifiers = span_skip(event, name.size), terms = name;
        struct span bare = span_cut(&terms, '/');
        bool sets_rate = span_starts(terms, SPAN("freq=")) || span_starts(terms, SPAN("period="));
        buffer_add(out, sets_rate ? bare : name);
        if (!span_find(modifiers, 'u') != !span_find(modifiers, 'k'))
            buffer_printf(out, "%s%c", !sets_rate && span_last(name) == '/' ? "" : ":",
                          span_find(modifiers, 'u') ? 'u' : 'k');
        buffer_add_string(out, events.size ? "+" : "");
    }
}
