/*
 * The collector as the loader sees it. It takes the samples of some inputs, has their stacks named
 * at the end of each, and at last moves those of the chosen events to the result.
 */
#pragma once

#include "collapse/core/events.h"
#include "collapse/core/label_choice.h"
#include "collapse/core/missing.h"
#include "collapse/core/task_choice.h"
#include "collapse/core/time_range.h"
#include "collapse/locations/recent.h"
#include "collapse/naming/namer.h"
#include "lib/base/id_map.h"
#include "lib/io/input.h"
#include "lib/profile/namesakes.h"
#include "lib/profile/profile.h"

/* Which samples are kept, and what they weigh. */
struct selection_options {
    string_list events;
    string_list times;  /* The text of each --time. */
    string_list labels; /* The text of each --label. */
    const char *at;     /* The text of --at, or NULL. */
    enum wanted_changes changes;
    struct task_options tasks;
    bool count_samples; /* Each sample weighs 1. */
    bool keep_order;
    bool keep_time;        /* With keep_order too, an input with no times keeps just its order. */
    double slice;          /* In milliseconds, or 0. It implies keep_time. */
    bool only_totals;      /* No stack is kept, only each event's total. */
    bool keeps_line_order; /* Folded text is one thread, whatever its roots. */
};

/* The collector borrows all of these. */
struct collector_options {
    const struct selection_options *selection;
    const struct naming_options *naming;
    const struct symbol_options *symbols;
    struct profile *result;        /* Frames go to its table as they are named. */
    struct missing_files *missing; /* NULL unless they are to be listed. */
    struct code_units *code_units; /* NULL unless frames are to have their place. */
    struct namesakes *namesakes;
    uint32_t first_thread; /* The number for the runs of the first thread that it meets. */
    struct messages *messages;
};

/*
 * The columns of a collector's profiles. The first has the samples that are sure to be summed, and
 * the second those of EVENT_OF_FIRST_COUNT. Any other event that may be kept gets one of its own.
 */
enum { SUM_COLUMN, FIRST_COUNT_COLUMN, FIXED_COLUMNS };

/* The stack that a sample's key stood for when it was last added. */
struct keyed_stack {
    uint32_t id;
    uint32_t root;
    uint32_t merges; /* The profile's count then, plus one. A merge changes the ids. */
};

enum { RECENT_ROOTS = 64 };

/* A few threads take turns, so their locations are kept at hand. */
struct recent_root {
    struct task task;
    uint32_t location; /* 0 until it has one, as that is no frame's. */
};

/* What lasts only while one input is read. */
struct input_stacks {
    struct locations locations;
    struct profile unnamed;                        /* Its stacks hold locations. */
    uint32_t text_column;                          /* Where the counts of folded text belong. */
    struct recent_root recent_roots[RECENT_ROOTS]; /* By the low bits of the thread's id. */
    id_list rooted; /* The stack of a sample that has root frames other than its task. */
    VECTOR(struct keyed_stack) keyed;
    struct stack_end stack_end;
    struct growing_maps growing_maps;
    uint64_t first_time;
    bool has_first_time;
    bool has_text_times;   /* It is timed text, whose header says where its times count from. */
    uint64_t date_at_zero; /* Adding a timestamp to it gives nanoseconds since 1970. */
    bool has_date;
    bool has_heap;
};

struct collector {
    struct collector_options options;
    struct sample_needs needs;
    struct events events;
    struct time_ranges ranges;
    uint64_t outside_range; /* How many samples --time has left out. */
    uint64_t filled_slices; /* How many slices the waits have covered, each counted on its own. */
    size_t heaps;           /* How many inputs have told what a heap holds. */
    struct task_choice task_choice;
    struct label_choice label_choice;
    struct id_map threads;
    struct input_stacks input;
    struct profile named; /* The finished inputs. Its measures are what folded text has said. */
};

/* Needs collector_deinit even if it fails. */
MUST_CHECK struct error *collector_init(struct collector *collector,
                                        const struct collector_options *options);
void collector_deinit(struct collector *collector);

/* These go around the reading of each input. The second takes over and returns the reader's ERROR.
 */
void collector_start_input(struct collector *collector, const struct input *input);
MUST_CHECK struct error *collector_finish_input(struct collector *collector,
                                                const struct input *input, struct error *error);

/*
 * In the midst of a live input: names the stacks that have come since the last call, and moves them
 * to where those of finished inputs are.
 */
MUST_CHECK struct error *collector_name_recent(struct collector *collector,
                                               const struct input *input);

/*
 * After the last input: settles the events, and tells of what the options left out. If no sample is
 * left that is a warning, unless there was none and the caller says that it MAY_BE_EMPTY.
 */
MUST_CHECK struct error *collector_finish(struct collector *collector, bool may_be_empty);
