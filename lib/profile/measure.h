/* What the weights of a column measure: their event, their unit and the samples behind them. */
#pragma once

#include "lib/profile/moment.h"
#include "lib/profile/weight.h"

/* All zeros says nothing. Each member may be missing on its own. */
struct measure {
    char *event; /* Several are joined by `+`. */
    char *unit;
    weight_t samples;
    weight_t total; /* The weight that those samples had, before any later filter. */
    struct moment moment;
    bool is_from_text; /* Some weight was folded before, so stacks do not know their samples. */
    bool lacks_unit;   /* Some weight is a tracer's count, which may be of anything. */
    /* Signs that folded text was cut off. */
    weight_t shortfall; /* How far its counts are below the total in its header. */
    bool may_end_early; /* It has no last newline, and no total shows that it is whole. */
};

enum measure_kind {
    MEASURE_OTHER,   /* Time on the CPU, or a count. */
    MEASURE_WAITING, /* Each weight is a wait in microseconds. */
    MEASURE_WALL,    /* Those with a FRAME_WAIT are, and the others are microseconds of running. */
    MEASURE_BYTES,
};

void measure_deinit(struct measure *measure);

/* These add to what the measure holds. They fail on a second unit or a sum past the limit. */
MUST_CHECK struct error *measure_add(struct measure *measure, const struct measure *other);
MUST_CHECK struct error *measure_add_unit(struct measure *measure, struct span unit);
void measure_add_event(struct measure *measure, struct span event);

enum measure_kind measure_kind(const struct measure *measure);

static inline bool measure_has_waits(const struct measure *measure) {
    return measure_kind(measure) == MEASURE_WAITING || measure_kind(measure) == MEASURE_WALL;
}

/* Whether every occurrence was recorded, so that a few of them are no less exact than many. */
bool measure_is_exact(const struct measure *measure);

/* Whether the unit is known to be samples. */
bool measure_counts_samples(const struct measure *measure);

/* The number of samples behind a column of weight TOTAL, or 0 if it is not known. */
double measure_samples(const struct measure *measure, weight_t total);

/* Whether that is an estimate, because the weights no longer add up to the measure's total. */
static inline bool measure_is_estimate(const struct measure *measure, weight_t total) {
    return measure->total && measure->total != total;
}

/* Appends a weight for people, as in `231.5 ms (926 samples)` or `926 counts`. */
void measure_format_amount(const struct measure *measure, weight_t weight, struct buffer *out);

/* Appends `1.5 MiB`, or the bare number if the unit is not known. */
void measure_format_weight(const struct measure *measure, weight_t weight, struct buffer *out);

/* A perf event's name without its modifiers: cycles:ppp is cycles, and msr/tsc/u is msr/tsc/. */
struct span event_without_modifiers(struct span event);

/*
 * Appends events for people, as `cpu-clock` for `cpu-clock/freq=99/pppH`. Of perf's modifiers only
 * a limit to the user's or the kernel's space changes what is measured, and so stays.
 */
void event_format(struct buffer *out, struct span events);
