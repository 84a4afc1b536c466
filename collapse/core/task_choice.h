/* --pids, --cpus and --comms: which threads' samples are kept. */
#pragma once

#include "collapse/core/sample.h"
#include "lib/base/string_list.h"
#include "lib/io/messages.h"

/* The text of each option, as often as it was given. */
struct task_options {
    string_list pids;
    string_list cpus;
    string_list comms;
};

struct number_range {
    uint64_t first;
    uint64_t last;
    bool has_matched;
};

typedef VECTOR(struct number_range) number_ranges;

struct task_choice {
    const struct task_options *options;
    bool is_used;
    number_ranges pids;
    number_ranges cpus;
    VECTOR(struct regex *) regexes; /* Of --comms, compiled when first needed. */
    struct frame_table comms;       /* Each as it is, and as a root frame shows it. */
    VECTOR(bool) comm_is_chosen;    /* By id. */
    bool lacks_pids;                /* Some sample had a tid and no pid. */
    uint64_t left_out;
};

void task_options_deinit(struct task_options *options);

/* Needs task_choice_deinit even if it fails. OPTIONS is borrowed. */
MUST_CHECK struct error *task_choice_init(struct task_choice *choice,
                                          const struct task_options *options);
void task_choice_deinit(struct task_choice *choice);

/* Sets *IS_KEPT. Fails if the sample lacks a fact that an option needs. */
MUST_CHECK struct error *task_choice_test(struct task_choice *choice, const struct sample *sample,
                                          bool *is_kept);

/* After the last sample: tells of what matched nothing. */
void task_choice_report(const struct task_choice *choice, struct messages *messages);
