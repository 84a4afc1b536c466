/* A sample: what every reader hands to the collector. */
#pragma once

#include "collapse/locations/raw_frame.h"
#include "lib/base/string_list.h"
#include "lib/profile/moment.h"
#include "lib/profile/weight.h"

/* Folded text has had its event chosen already, and may name it only at its end. */
#define EVENT_OF_FOLDED_TEXT NO_ID

/* The first of two numbers that a line of it ends in. */
#define EVENT_OF_FIRST_COUNT (NO_ID - 1)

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
    /* If it is not 0, all samples of the input with this small number have the same stack. */
    uint32_t stack_key;
    uint32_t slices; /* If it is not 0, a wait fills this many slices. The collector sets it. */

    uint64_t time; /* In nanoseconds. */
    int32_t cpu;
    struct task task;
    bool has_time;
    bool has_cpu;
    bool has_task;

    /* Texts such as a tracer's keys, which always become root frames, in this order. */
    const struct span *roots;
    uint32_t root_count;

    /* A reader may leave these out unless they are needed. A key may repeat. */
    uint32_t label_count;
    const struct label *labels;
};

static inline bool sample_is_text(const struct sample *sample) {
    return sample->event == EVENT_OF_FOLDED_TEXT || sample->event == EVENT_OF_FIRST_COUNT;
}

/* Whether a heap is wanted over time, and not at one moment. */
enum wanted_changes { CHANGES_NONE, CHANGES_TO_WRITE, CHANGES_TO_DRAW };

/* What the options need of samples. A reader can save the work of making the rest. */
struct sample_needs {
    bool stacks; /* False under --list, which needs only each event's total. */
    bool order;  /* Samples must come one by one, as they were taken. */
    bool times;  /* Their times are kept. */
    bool ranges; /* They are chosen by time. */
    bool slices; /* They are merged in steps of time. */
    bool tasks;
    bool labels;
    bool counts;                     /* Each weighs its number of samples. */
    bool as_printed;                 /* Frames keep the input's own spelling. */
    const string_list *given_labels; /* The text of each --label. */
    uint64_t slice;                  /* The length of those steps. */
    struct moment at;
    enum wanted_changes changes;
    unsigned workers;
};

/* The task that a finished root frame names. Only `comm-PID/TID` gives ids, as `pool-7` may be a
 * whole name. */
struct task task_of_root(struct span root);
