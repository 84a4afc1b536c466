/* What the scheduler's tracepoints say. Their ids are the kernel's, also in a pid namespace. */
#pragma once

#include "collapse/trace/payload.h"

enum departure { LEFT_TO_WAIT, LEFT_PREEMPTED, LEFT_FOR_GOOD };

struct sched_switch {
    int32_t previous;
    int32_t next;
    enum departure departure;
};

bool sched_switch_parse(const struct payload *payload, struct sched_switch *change);

bool sched_waking_parse(const struct payload *payload, int32_t *woken);
