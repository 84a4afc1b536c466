/* The events met in the inputs, their totals, and the choice among them. */
#pragma once

#include "lib/base/names.h"
#include "lib/base/string_list.h"
#include "lib/folded/header.h"
#include "lib/io/messages.h"

enum event_fate {
    EVENT_UNDECIDED, /* It has had no sample yet. */
    EVENT_KEPT,
    EVENT_LEFT_OUT,
    EVENT_PROVISIONAL, /* It fits a wanted name loosely, and a better fit may still come. */
};

struct event {
    struct span name; /* Empty where the input names none. */
    char *unit;       /* NULL if it is not known. */
    char *family; /* The name that it shares with its twins on the other cores of a hybrid CPU. */
    uint64_t samples;
    weight_t total;
    enum event_fate fate;
    bool sampled;
    bool folded; /* It stands for folded input, whose stacks are always kept. */
};

/* Set WANTED, which may be empty, and zero the rest. */
struct events {
    string_list wanted;
    VECTOR(struct event) list;
    struct names keys;
    const char *first_family;
};

void events_deinit(struct events *events);

/* Returns the id of the event with that name and unit. UNIT may be NULL. */
uint32_t events_intern(struct events *events, struct span name, const char *unit, bool folded);

/* A perf event's name without its terms and modifiers. */
struct span events_bare_name(struct span name);

/* The unit of a perf event's period. */
const char *events_period_unit(struct span name);

/* Decides, at an event's first sample, what becomes of its samples. */
void events_decide(struct events *events, struct event *event);

/* After the last sample: settles provisional events, and tells of those left out or not found. */
MUST_CHECK struct error *events_settle(struct events *events, struct messages *messages);

/* Appends a table of the events. */
void events_list(const struct events *events, struct buffer *out);
