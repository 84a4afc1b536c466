/*
 * Chooses the event to open, and falls back to a simpler one if the machine or the user's rights do
 * not allow it.
 */
#pragma once

#include "lib/io/messages.h"
#include "record/call_graph.h"
#include "record/sampler.h"

/* EVENT_WALL is two events: EVENT_CPU_CLOCK and EVENT_OFF_CPU. */
enum event_kind { EVENT_CYCLES, EVENT_CPU_CLOCK, EVENT_PAGE_FAULTS, EVENT_OFF_CPU, EVENT_WALL };

/* The kinds that -e names. NULL after the last. */
const char *event_name(size_t kind);

struct event_request {
    enum event_kind kind;
    unsigned frequency; /* 0 for the kind's default. */
    struct call_graph call_graph;
    pid_t pid;
    bool at_exec; /* The process is a command that has yet to start. */
};

/* Opens and maps the sampler, and gives the attrs that worked. */
MUST_CHECK struct error *event_open(const struct event_request *request, struct sampler *sampler,
                                    struct event_attrs *attrs, struct messages *messages);
