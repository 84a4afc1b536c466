/*
 * Where the samples of every reader arrive. The collector selects them by event, time, task and
 * label, and merges equal stacks. At the end of each input it has the stacks named, and adds them
 * to its profile.
 */
#pragma once

#include "collapse/core/build_ids.h"
#include "collapse/core/events.h"
#include "collapse/core/label_choice.h"
#include "collapse/core/missing.h"
#include "collapse/core/sample.h"
#include "collapse/core/task_choice.h"
#include "collapse/core/time_range.h"
#include "collapse/core/unnamed_stacks.h"
#include "collapse/naming/name_log.h"
#include "lib/base/id_map.h"
#include "lib/io/input.h"

/* Which samples are kept, and what they weigh. */
struct selection_options {
    string_list events;
    string_list times;  /* The text of each --time. */
    string_list labels; /* The text of each --label. */
    struct task_options tasks;
    bool count_samples; /* Each sample weighs 1. */
    bool keep_order;
    bool keep_time;   /* With keep_order too, an input with no times keeps just its order. */
    double slice;     /* In milliseconds, or 0. It implies keep_time. */
    bool only_totals; /* No stack is kept, only each event's total. */
};

/* The collector borrows all of these. */
struct collector_options {
    const struct selection_options *selection;
    const struct naming_options *naming;
    const struct symbol_options *symbols;
    unsigned workers;
    /* There is one input, and its stacks will only be written as plain folded text. */
    bool output_takes_log;
};

/* What lasts only while one input is read. */
struct input_stacks {
    struct locations locations;
    struct unnamed_stacks unnamed;
    struct task last_task; /* Samples come in runs of one task, so its location is kept at hand. */
    uint32_t last_root;
    id_list rooted; /* The stack of a sample that has root frames other than its task. */
    bool (*ends_stack)(struct span name);
    uint64_t first_time;
    bool has_first_time;
    bool has_text_times;   /* It is timed text, whose header says where its times count from. */
    uint64_t date_at_zero; /* Adding a timestamp to it gives nanoseconds since 1970. */
    bool has_date;
};

struct collector {
    struct collector_options options;
    struct messages *messages;
    struct events events;
    struct time_ranges ranges;
    uint64_t outside_range; /* How many samples --time has left out. */
    struct task_choice task_choice;
    struct label_choice label_choice;
    struct id_map threads;
    struct input_stacks input;

    struct profile profile;
    struct named_log log; /* If the input was logged: its stacks. The profile has all else. */
    struct missing_files missing;
    struct build_ids build_ids;   /* Only if names carry their facts. */
    struct header folded_headers; /* What folded inputs said of themselves. */
    bool has_folded;              /* Some weight came with no count of its samples. */
};

/* Needs collector_deinit even if it fails. */
MUST_CHECK struct error *collector_init(struct collector *collector,
                                        const struct collector_options *options,
                                        struct messages *messages);
void collector_deinit(struct collector *collector);

/* These go around the reading of each input. The second takes over and returns the reader's ERROR.
 */
void collector_start_input(struct collector *collector, const struct input *input);
MUST_CHECK struct error *collector_finish_input(struct collector *collector,
                                                const struct input *input, struct error *error);

/* For an input that holds several profiles: finishes one and starts the next, with new locations.
 */
MUST_CHECK struct error *collector_restart_input(struct collector *collector,
                                                 const struct input *input);

/* Where a reader gets the locations for its samples' stacks. They last for one input. */
static inline struct locations *collector_locations(struct collector *collector) {
    return &collector->input.locations;
}

/* The id for samples of an event whose weights are in UNIT, which is NULL if unknown. */
uint32_t collector_event(struct collector *collector, struct span name, const char *unit);

/* For a format that lists its events. PREFERRED is the position of the one to keep by default. */
void collector_declare_events(struct collector *collector, const id_list *events, size_t preferred);

/* False under --list, which needs only each event's total. */
static inline bool collector_keeps_stacks(const struct collector *collector) {
    return !collector->options.selection->only_totals;
}

/* Whether anything will look at a sample's labels. */
static inline bool collector_wants_labels(const struct collector *collector) {
    return collector->label_choice.is_used;
}

/* Whether the samples of a declared event may be kept. */
bool collector_wants_event(const struct collector *collector, uint32_t event);

MUST_CHECK struct error *collector_add(struct collector *collector, const struct sample *sample);

/*
 * Lets mostly distinct stacks go to a stack log. That holds repeats for a while, and so pays only
 * for a reader that is as quick as merging.
 */
void collector_allow_stack_log(struct collector *collector);

/* Whether samples should come with a hash. It is only a help, and the answer may change. */
static inline bool collector_wants_hashes(const struct collector *collector) {
    return !collector->input.unnamed.uses_log;
}

/* Adding waits for memory. This fetches ahead, for the hashes of samples as in profile_prefetch. */
static inline void collector_prefetch(const struct collector *collector, uint32_t far,
                                      uint32_t middle, uint32_t near) {
    uint32_t group = collector->input.unnamed.group_keys.last;
    profile_prefetch(&collector->input.unnamed.profile, far + group, middle + group, near + group);
}

/*
 * Weighs the sample by the microseconds from its time to END, as far as --time keeps them. With a
 * slice, each slice gets its part.
 */
MUST_CHECK struct error *collector_add_interval(struct collector *collector, struct sample *sample,
                                                uint64_t end);

/* For a sample that is not added, as --time +A,+B counts from the first of any. */
void collector_see_time(struct collector *collector, uint64_t time);

/*
 * The same for timed text, whose times count from a first sample with the timestamp START. Returns
 * what to add to them: START, or 0 if --time is in the text's own times.
 */
uint64_t collector_see_text_start(struct collector *collector, uint64_t start);

/* Ties this input's timestamps to dates, so that --time can take times of day. */
void collector_set_date(struct collector *collector, struct clock_reading reading);

/* In this input, a frame whose name passes the test is dropped, with all that it calls. */
void collector_end_stacks_at(struct collector *collector, bool (*test)(struct span name));

/* Once folded text has been read: gives the event and unit of its samples, and their total. */
MUST_CHECK struct error *collector_declare_folded(struct collector *collector,
                                                  const struct header *header, weight_t total,
                                                  const char *input_name);

/* After the last input: leaves only the chosen events in the profile, and tells of the others. */
MUST_CHECK struct error *collector_finish(struct collector *collector);
