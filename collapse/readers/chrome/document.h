/* What the events of a trace say, before they are put in order. */
#pragma once

#include "collapse/readers/chrome/profiles.h"

/* The values of an event that matter. */
enum chrome_field {
    CHROME_PHASE,
    CHROME_NAME,
    CHROME_CATEGORY,
    CHROME_PID,
    CHROME_TID,
    CHROME_TIME,
    CHROME_DURATION,
    CHROME_CPU_DURATION,
    CHROME_DETAIL, /* These two are in the `args` that clang writes. */
    CHROME_AVERAGE,
    CHROME_ID,
    CHROME_GIVEN_NAME, /* That of a thread or a process. */
    CHROME_START,      /* That of a profile. */
    CHROME_FIELD_COUNT,
};

enum chrome_role {
    CHROME_WRAPPER = V8_ROLE_COUNT,
    CHROME_EVENTS,
    CHROME_EVENT,
    CHROME_ARGS,
    CHROME_DATA,
    CHROME_LINES,
    CHROME_LINE,
    CHROME_STACK_FRAMES,
    CHROME_FIRST_FIELD, /* The role of a field is this plus its number. */
};

/* A value that the event lacks is empty. */
struct chrome_event {
    struct span fields[CHROME_FIELD_COUNT];
};

/* Set the keeps_lines of the profiles' document, and zero the rest. */
struct chrome_document {
    struct chrome_threads threads;
    struct chrome_profiles profiles;
    struct names names; /* Of spans, and the ids of profiles. */
    struct json_stop stop;
    uint64_t seen; /* The roles that have a value. */

    uint64_t events;
    uint64_t asynchronous; /* Spans that belong to no thread's stack. */
    uint64_t summaries;    /* Spans that only repeat the time of others. */
    uint64_t incomplete;

    bool is_in_event;
    struct buffer fields[CHROME_FIELD_COUNT]; /* Those of that event. */
    struct buffer name;
};

/* It has no fast path, and its context is a struct chrome_document. */
extern const struct json_format chrome_format;

void chrome_document_deinit(struct chrome_document *document);

/* Whether an event needs no fields after CHROME_AVERAGE, and nothing of a profile. */
bool chrome_event_is_plain(const struct chrome_event *event);

void chrome_document_add(struct chrome_document *document, const struct chrome_event *event);
