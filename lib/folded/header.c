#include "lib/folded/header.h"

#include <stdlib.h>

#include "lib/profile/timestamp.h"

#include "lib/base/utf8.h"

#define MARK SPAN("# flamekit")

void header_deinit(struct header *header) {
    free(header->event);
    free(header->unit);
    origin_deinit(&header->origin);
    *header = (struct header){0};
}

bool header_is_line(struct span line) {
    return span_eat(&line, MARK) && (!line.size || is_blank(line.data[0]));
}

/* A header's value must be one word, so blanks and control characters become underscores. */
static char *copy_word(struct span text) {
    struct buffer word = {0};
    while (text.size) {
        uint32_t character = utf8_next(&text);
        utf8_add(&word, character == ' ' || utf8_is_control(character) ? '_' : character);
    }
    char *copy = xasprintf("%s", buffer_string(&word));
    buffer_deinit(&word);
    return copy;
}

static bool has_event(const char *events, struct span event) {
    for (struct span rest = span_of(events); rest.size;)
        if (span_equal(span_cut(&rest, '+'), event))
            return true;
    return false;
}

void header_add_event(struct header *header, struct span event) {
    while (event.size) {
        char *word = copy_word(span_cut(&event, '+'));
        char *old = header->event;
        if (*word && !(old && has_event(old, span_of(word)))) {
            header->event = xasprintf("%s%s%s", old ? old : "", old ? "+" : "", word);
            free(old);
        }
        free(word);
    }
}

struct error *header_add_unit(struct header *header, struct span unit) {
    char *word = copy_word(unit);
    struct error *error = NULL;
    if (*word && !header->unit) {
        header->unit = word;
        return NULL;
    }
    if (*word && strcmp(header->unit, word) != 0)
        error = error_create("cannot mix the units %s and %s; fold each input the same way, from "
                             "the same kind of event",
                             header->unit, word);
    free(word);
    return error;
}

static struct error *add_number(weight_t *sum, struct span text) {
    weight_t value;
    return weight_parse(text, &value) ? weight_add(sum, value) : NULL;
}

void header_add_start(struct header *header, uint64_t start) {
    header->has_other_start |= header->has_start && header->start != start;
    header->has_start = !header->has_other_start;
    header->start = start;
}

static bool is_event_in_microseconds(const struct header *header, const char *event) {
    return header->event && header->unit && strcmp(header->event, event) == 0 &&
           strcmp(header->unit, "us") == 0;
}

/* With --event, waits are named after the event that showed them. */
bool header_is_off_cpu(const struct header *header) {
    return is_event_in_microseconds(header, "off-cpu") ||
           is_event_in_microseconds(header, "context-switches") ||
           is_event_in_microseconds(header, "sched:sched_switch");
}

bool header_is_wall(const struct header *header) {
    return is_event_in_microseconds(header, "wall");
}

struct error *header_add_line(struct header *header, struct span line) {
    uint64_t time;
    span_eat(&line, MARK);
    header->origin.inputs++;
    for (struct span word; (word = span_cut_word(&line)).size;) {
        if (span_eat(&word, SPAN("event=")))
            header_add_event(header, word);
        else if (span_eat(&word, SPAN("unit=")))
            TRY(header_add_unit(header, word));
        else if (span_eat(&word, SPAN("samples=")))
            TRY(add_number(&header->samples, word));
        else if (span_eat(&word, SPAN("total=")))
            TRY(add_number(&header->total, word));
        else if (span_eat(&word, SPAN("start=")) && timestamp_parse(word, &time))
            header_add_start(header, time);
        else if (span_eat(&word, SPAN("slice=")) && timestamp_parse(word, &time))
            header->slice = MAX(header->slice, time);
        else
            origin_add_word(&header->origin, word);
    }
    return NULL;
}

struct error *header_add(struct header *header, const struct header *other) {
    origin_add(&header->origin, &other->origin);
    if (other->event)
        header_add_event(header, span_of(other->event));
    if (other->unit)
        TRY(header_add_unit(header, span_of(other->unit)));
    if (other->has_start)
        header_add_start(header, other->start);
    header->slice = MAX(header->slice, other->slice);
    header->shortfall += other->shortfall;
    header->may_end_early |= other->may_end_early;
    TRY(weight_add(&header->samples, other->samples));
    return weight_add(&header->total, other->total);
}

void header_format(const struct header *header, struct buffer *out) {
    buffer_add(out, MARK);
    if (header->event)
        buffer_printf(out, " event=%s", header->event);
    if (header->unit)
        buffer_printf(out, " unit=%s", header->unit);
    if (header->samples) {
        buffer_add_string(out, " samples=");
        weight_format(out, header->samples);
    }
    if (header->total) {
        buffer_add_string(out, " total=");
        weight_format(out, header->total);
    }
    if (header->has_start) {
        buffer_add_string(out, " start=");
        timestamp_format(out, header->start);
    }
    if (header->slice) {
        buffer_add_string(out, " slice=");
        timestamp_format(out, header->slice);
    }
    origin_format(&header->origin, out);
    buffer_add_char(out, '\n');
}

bool header_counts_samples(const struct header *header) {
    return header->unit && strcmp(header->unit, "samples") == 0;
}

double header_samples(const struct header *header, weight_t total) {
    double samples = weight_to_double(header->samples);
    if (!header_is_estimate(header, total))
        return samples;
    return samples * weight_to_double(total) / weight_to_double(header->total);
}

void header_format_amount(const struct header *header, weight_t weight, struct buffer *out) {
    static const struct {
        const char *from, *to;
        uint64_t size;
    } scales[] = {{"ns", "s", 1000000000},  {"ns", "ms", 1000000},     {"us", "s", 1000000},
                  {"us", "ms", 1000},       {"bytes", "GiB", 1 << 30}, {"bytes", "MiB", 1 << 20},
                  {"bytes", "KiB", 1 << 10}};
    const char *unit = header->unit ? header->unit : "(unit unknown)";
    weight_t shown = weight, hundredth = WEIGHT_ONE / 100;
    for (size_t i = 0; i < ARRAY_SIZE(scales); i++) {
        if (strcmp(unit, scales[i].from) == 0 && weight >= weight_of(scales[i].size)) {
            shown = (weight / scales[i].size + hundredth / 2) / hundredth * hundredth;
            unit = scales[i].to;
        }
    }
    weight_format_grouped(out, shown);
    buffer_printf(out, " %s", unit);
    if (!header->samples || header_counts_samples(header))
        return;
    buffer_add_string(out, header_is_estimate(header, weight) ? " (about " : " (");
    weight_format_grouped(out,
                          weight_of((uint64_t)MIN(header_samples(header, weight) + 0.5, 1e19)));
    buffer_add_string(out, " samples)");
}
