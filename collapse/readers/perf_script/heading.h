/*
 * The first line of a sample in perf script text. Whichever of these fields -F chose come in this
 * order: `COMM PID/TID [CPU] MISC DATE TIME: PERIOD EVENT: PAYLOAD CGROUP IP SYMBOL (DSO)`.
 */
#pragma once

#include "collapse/locations/raw_frame.h"

enum heading_field {
    FIELD_COMM = 1 << 0,
    FIELD_TID = 1 << 1,
    FIELD_CPU = 1 << 2,
    FIELD_TIME = 1 << 3,
    FIELD_PERIOD = 1 << 4,
    FIELD_EVENT = 1 << 5,
};

struct heading {
    unsigned fields;
    bool has_overflow; /* A number is too large for its field, so the sample is damage. */
    struct task task;
    int32_t cpu;
    uint64_t time;
    uint64_t period;
    struct span event;
    struct span rest; /* The payload, and the one frame of a sample that has no call stack. */
};

/* A period of 0 means that none was recorded, not that the sample weighs nothing. */
static inline uint64_t heading_weight(unsigned fields, uint64_t period) {
    return fields & FIELD_PERIOD ? MAX(period, 1) : 1;
}

/* Any line parses, if only as a command. The fields say how convincing the result is. */
void heading_parse(struct span line, struct heading *heading);

/* Whether the command ends at column 16 of LINE. perf pads it so when no call stack follows. */
bool heading_has_padded_comm(const struct heading *heading, struct span line);

/* The frame at the end of a heading's rest, from its address on. Empty if there is none. */
struct span heading_frame(const struct heading *heading);
