/* Whether an input can tell how long threads waited, and what to record if it cannot. */
#pragma once

#include "collapse/trace/waits.h"

/* What was seen in the input. All zeros is nothing. */
struct off_cpu_signs {
    bool any_event;
    bool departures; /* An event of them was recorded, whether or not it has samples. */
    bool user_only;  /* Such an event was recorded for user space, where no thread leaves. */
    bool wakings;
    bool switch_records;
    bool needs_returns; /* The weighed event tells only of departures, */
    bool names_next;    /* or also of the thread that comes next. */
    bool to_idle;
    bool from_idle; /* Only a recording of the whole system has that. */
    uint64_t unreadable_switches;
    uint64_t unreadable_wakings;
};

/* After waits_finish. Fails, or warns of what is in doubt. */
MUST_CHECK struct error *off_cpu_check(const struct off_cpu_signs *signs, const struct waits *waits,
                                       const char *input_name);
