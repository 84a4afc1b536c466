/* Whether an input can tell how long threads waited, and what to record if it cannot. */
#pragma once

#include "collapse/trace/waits.h"

/* What was seen in the input. All zeros is nothing. */
struct off_cpu_signs {
    bool any_event;
    bool departures; /* An event for leaving the CPU was recorded, whether or not it has samples. */
    bool user_only;  /* Such an event was recorded for user space, where no thread leaves. */
    bool wakings;
    bool clock; /* An event that measures running time was recorded. */
    bool switch_records;
    bool needs_returns; /* The event that gives the stacks does not say how long a wait took. */
    bool names_next;    /* That event also names the thread that runs next. */
    bool to_idle;
    bool from_idle;          /* Only a recording of the whole system has that. */
    weight_t clock_total;    /* For --wall: the nanoseconds in the clock's samples, */
    weight_t longest_period; /* and the most in one. */
    uint64_t unreadable_switches;
    uint64_t unreadable_wakings;
};

/* After waits_finish. Fails if waits cannot be measured, and warns if only some cannot. */
MUST_CHECK struct error *off_cpu_check(const struct off_cpu_signs *signs, const struct waits *waits,
                                       const char *input_name);
