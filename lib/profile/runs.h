/* When each stack ran, for a profile that keeps order or time. */
#pragma once

#include "lib/base/names.h"
#include "lib/profile/weight.h"

struct value {
    weight_t weight;
    uint64_t samples; /* How many samples the weight comes from, or 0 if that is not counted. */
};

static inline void value_add(struct value *sum, struct value value) {
    sum->weight += value.weight;
    sum->samples += value.samples;
}

/*
 * A stretch of a flame chart in which one thread stayed on one stack. Where time is kept it is one
 * sample, or all those with one stack in one slice.
 */
struct run {
    uint64_t time; /* In nanoseconds from the first sample. */
    uint32_t stack;
    uint32_t thread; /* Threads count up from 0, in order of first appearance. */
    uint32_t column;
    uint32_t
        slices; /* If it is over 1, the run is a wait that fills this many, with equal parts. */
    struct value value;
};

/* What is kept of the samples' order. All zeros keeps nothing. */
struct run_options {
    bool keep_order;
    bool keep_time; /* Needs keep_order. Runs are then ordered by time, and not by thread. */
    uint64_t slice; /* If it is not 0, their times are rounded down to a multiple of it. */
};

/* Set the options and zero the rest. */
struct runs {
    struct run_options options;
    struct run *items;
    size_t count;
    size_t capacity;
    id_list newest;      /* By thread: the position of its last run. */
    struct index sliced; /* With a slice: the runs by their time, stack and column. */
};

void runs_deinit(struct runs *runs);

/* Appends the run, or adds its value to the one that it continues. */
void runs_add(struct runs *runs, struct run run);

/* Gives each run the id that these have for its stack and column. NO_ID drops it; NULL keeps all.
 */
void runs_renumber(struct runs *runs, const uint32_t *stacks, const uint32_t *columns);

/* Sorts by time, or by thread with equal neighbours merged. Nothing may be added after. */
void runs_sort(struct runs *runs);

/* Goes through sorted runs with a slice, and cuts up the long ones. All zeros is at the start. */
struct slice_cursor {
    size_t next;
    VECTOR(struct run) open; /* What is left of the runs that have begun. */
    struct runs batch;       /* Those of some slices, each within one, and merged. */
};

/* Replaces the cursor's batch with the next. Returns false at the end. */
bool slice_cursor_next(struct slice_cursor *cursor, const struct runs *runs);
void slice_cursor_deinit(struct slice_cursor *cursor);

/* What the times of runs mean, in nanoseconds. All zeros says nothing. */
struct time_base {
    uint64_t start; /* The first sample's own timestamp. */
    bool has_start;
    bool has_other_start; /* Inputs with different starts were joined, so there is none. */
    uint64_t slice;       /* The step that the times were rounded down to, or 0. */
};

void time_base_add(struct time_base *base, struct time_base other);
