/* The events met in the inputs, their totals, and the choice among them. */
#pragma once

#include "lib/base/names.h"
#include "lib/base/string_list.h"
#include "lib/io/messages.h"
#include "lib/profile/measure.h"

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
    struct moment moment;
    enum event_fate fate;
    uint32_t column;          /* The collector's for its samples, or NO_ID while it has none. */
    uint32_t wanted_position; /* That of the name which it fits best. */
    bool folded;              /* It stands for folded input, whose stacks are always kept. */
};

struct events {
    string_list wanted; /* The names in --event. */
    bool is_list;       /* They are `A,B`, and each is a value of its own. */
    bool keeps_all;     /* So is each event that there is. No name is then wanted. */
    VECTOR(struct event) list;
    id_list sampled; /* Those that are decided, in that order. The default one is first. */
    struct names keys;
    struct arena text;
    const char *first_family;
};

/* GIVEN has the text of each --event. Needs events_deinit even if it fails. */
MUST_CHECK struct error *events_init(struct events *events, const string_list *given);
void events_deinit(struct events *events);

/* Returns the id of the event with that name and unit. UNIT may be NULL. */
uint32_t events_intern(struct events *events, struct span name, const char *unit, bool folded);

/* A perf event's name without its terms and modifiers. */
struct span events_bare_name(struct span name);

/* The unit of a perf event's period. */
const char *events_period_unit(struct span name);

/* Whether --event was given. */
static inline bool events_are_chosen(const struct events *events) {
    return events->wanted.count || events->keeps_all;
}

static inline bool events_keep_apart(const struct events *events) {
    return events->is_list || events->keeps_all;
}

/* Adds to an event's totals, whether or not its samples are kept. */
static inline void events_count(struct events *events, uint32_t id, weight_t weight,
                                uint64_t samples) {
    struct event *event = &events->list.items[id];
    event->samples += samples;
    event->total = MIN(event->total + weight, WEIGHT_MAX);
}

/* Decides what becomes of an event's samples, unless that is done. Returns false if they go. */
bool events_decide(struct events *events, uint32_t id);

/* Decides that an event is left out, unless it is wanted by name. Returns whether it is wanted. */
bool events_decide_against(struct events *events, uint32_t id);

/* Sets *EVENT to that of folded text with this measure. Fails if --event asks for another. */
MUST_CHECK struct error *events_add_folded(struct events *events, const struct measure *measure,
                                           weight_t total, struct event **event);

/* Fails and lists the choices if several values are kept. HOLDER is what has room for only one. */
MUST_CHECK struct error *events_check_one_value(const struct events *events, const char *holder);

/* After the last sample: settles provisional events, and tells of those left out or not found. */
MUST_CHECK struct error *events_settle(struct events *events, struct messages *messages);

/* Appends a table of the events. */
void events_list(const struct events *events, struct buffer *out);
