/*
 * The profile that every program loads: frames, stacks of them, and a column for each value.
 *
 * Stacks are first added to a log. profile_merge then leaves each distinct one once, in order, and
 * only from then on can they be read.
 */
#pragma once

#include "lib/frames/build_ids.h"
#include "lib/frames/frame_table.h"
#include "lib/profile/measure.h"
#include "lib/profile/origin.h"
#include "lib/profile/runs.h"
#include "lib/stacks/repeats.h"
#include "lib/stacks/stack_log.h"
#include "lib/stacks/stack_order.h"

/* A view with room for only one value shows the main column. */
enum { MAIN_COLUMN = 0, MAX_COLUMNS = 256 };

struct column {
    struct measure measure;
    VECTOR(struct value) values; /* By stack. Until the merge, zeros at the end may be missing. */
    struct value sum;
    uint32_t input_position; /* Among the values as the input lists them. */
};

/* All zeros is an empty profile. */
struct profile {
    struct frame_table frames;
    struct build_ids build_ids; /* Only if frames have hidden facts. */
    struct stack_list stacks;
    enum stack_order order;
    VECTOR(struct column) columns;
    struct runs runs;
    struct time_base time_base;
    struct origin origin;
    bool is_differential;  /* See differential.h. */
    bool has_real_threads; /* Those of the runs go by their ids, and not by their names. */
    id_list thread_ids;    /* By the thread of a run: the system's id, or 0. It may stop short. */
    unsigned workers;      /* For merging. 0 is one for each CPU. */
    id_list followed; /* Stacks that a caller keeps track of. A merge gives them their new ids. */

    struct stack_log log;
    struct repeats repeats;
    size_t merged_words; /* The log's size when its equal stacks were last merged. */
    uint32_t merges;     /* How often that was done. It gives the stacks new ids. */
    uint32_t last_added; /* The id that profile_add last gave, before any merge that it caused. */
};

void profile_deinit(struct profile *profile);

/* Adds empty columns until there are COUNT. */
MUST_CHECK struct error *profile_need_columns(struct profile *profile, size_t count);

/*
 * Adds a stack of ROOT and the frames of REST, with the run's value in the run's column. The frames
 * may be ids of any kind, as long as they are those of the profile's table by the merge. This
 * sets the run's stack.
 */
MUST_CHECK struct error *profile_add(struct profile *profile, uint32_t root, struct stack rest,
                                     struct run *run);

/* The same for the run's stack, which was added since the last merge. */
MUST_CHECK struct error *profile_add_again(struct profile *profile, struct run run);

/*
 * Moves the stacks, values and runs of OTHER to PROFILE. Neither is merged yet. COLUMNS has the new
 * position of each column, or NO_ID to drop it.
 */
MUST_CHECK struct error *profile_move_stacks(struct profile *profile, struct profile *other,
                                             const uint32_t *columns);

void profile_merge(struct profile *profile);
MUST_CHECK struct error *profile_depth_error(void);

static inline const struct frame *profile_frame(const struct profile *profile, uint32_t id) {
    return frame_at(&profile->frames, id);
}

static inline const struct measure *profile_measure(const struct profile *profile, size_t column) {
    return &profile->columns.items[column].measure;
}

static inline weight_t profile_weight(const struct profile *profile, size_t column, size_t stack) {
    return profile->columns.items[column].values.items[stack].weight;
}

static inline weight_t profile_total(const struct profile *profile, size_t column) {
    return profile->columns.items[column].sum.weight;
}

/* The greatest common divisor of a column. */
weight_t profile_divisor(const struct profile *profile, size_t column);

/* Whether a stack with weight in the column has one of the frames that are marked, by their id. */
bool profile_weighs_any(const struct profile *profile, size_t column, const bool *marks);

/* By stack: whether it is a wait. Returns NULL if none can be, or an array for the caller to free.
 */
bool *profile_find_waits(const struct profile *profile);

/* Sorts the runs, and fills the empty LIST with the stack of each. */
void profile_list_runs(struct profile *profile, struct stack_list *list);

/* Replaces the items of LIST with the stack of each run. STACKS are from stack_list_expand. */
void profile_list_stacks(const struct profile *profile, const struct runs *runs,
                         const struct stack *stacks, struct stack_list *list);
