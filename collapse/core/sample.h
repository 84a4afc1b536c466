/* A sample: what every reader hands to the collector. */
#pragma once

#include "collapse/locations/frame.h"
#include "lib/profile/weight.h"

/* Folded text has had its event chosen already, and may name it only at its end. */
#define EVENT_OF_FOLDED_TEXT NO_ID

/* An attribute of a sample, such as a request's endpoint or a thread's state. */
struct label {
    struct span key;
    struct span value; /* A number is in decimal. */
    struct span unit;  /* Of a number. It may be empty. */
};

/* All that it points to is borrowed, and need last only for the call that takes it. */
struct sample {
    uint32_t event; /* From collector_event. */
    weight_t weight;
    uint64_t count; /* How many samples it stands for, or 0 if the format does not tell. */

    const uint32_t *stack; /* Locations, outermost first. The task and roots are not among them. */
    uint32_t depth;
    uint32_t hash; /* The stack's frames_hash, or 0 if the reader has not worked it out. */

    uint64_t time; /* In nanoseconds. */
    int32_t cpu;
    struct task task;
    bool has_time;
    bool has_cpu;
    bool has_task;

    /* Texts such as a tracer's keys, which always become root frames, in this order. */
    const struct span *roots;
    uint32_t root_count;

    /* A reader may leave these out unless collector_wants_labels. A key may repeat. */
    uint32_t label_count;
    const struct label *labels;
};

/* The task that a finished root frame names. Only `comm-PID/TID` gives ids, as `pool-7` may be a
 * whole name. */
struct task task_of_root(struct span root);
