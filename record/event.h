/*
 * Chooses the event to open, and falls back to a simpler one if the machine or the user's rights do
 * not allow it.
 */
#pragma once

#include "lib/io/messages.h"
#include "record/sampler.h"

enum event_kind { EVENT_CYCLES, EVENT_CPU_CLOCK, EVENT_PAGE_FAULTS, EVENT_OFF_CPU };

/* The kinds that -e names. NULL after the last. */
const char *event_name(size_t kind);

struct event_request {
    enum event_kind kind;
    unsigned frequency; /* 0 for the kind's default. */
    pid_t pid;
    bool at_exec; /* The process is a command that has yet to start. */
};

/* Opens and maps the sampler, and gives the attr that worked. */
MUST_CHECK struct error *event_open(const struct event_request *request, struct sampler *sampler,
                                    struct perf_event_attr *attr, struct messages *messages);
