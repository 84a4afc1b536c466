/*
 * Where the order of samples does not matter, a worker sums those that repeat one that it has
 * passed on. They then need no turn of their own.
 */
#pragma once

#include "collapse/readers/perf_script/heading_model.h"
#include "collapse/readers/perf_script/known_lines.h"

/* Whole words are compared sooner than halves that were just stored. */
struct sample_key {
    uint64_t callers;         /* Their id. */
    uint64_t leaf_and_source; /* A source is a command and an event. */
    uint64_t pid_and_tid;     /* Each is 0 unless the options keep it. */
};

struct sample_sum {
    struct sample_key key;
    uint32_t count; /* It is small enough for the periods not to overflow. */
    uint32_t first_frame;
    uint32_t depth;
    uint64_t periods;
};

/* Set the first member and zero the rest. */
struct sample_sums {
    struct frame_detail detail;
    VECTOR(struct sample_sum) list;
    struct index index;
    id_list frames;
    struct names sources;
    VECTOR(struct heading) headings; /* By source. */
    struct sample_key last_key;
};

void sample_sums_deinit(struct sample_sums *sums);

/*
 * Adds a sample, whose heading is LINE and fits the model. Returns false for the first of its kind,
 * which is the caller's to pass on.
 */
bool sample_sums_add(struct sample_sums *sums, struct heading_model *model, const char *line,
                     uint32_t leaf, const struct known_frames *callers);

/*
 * These two start to load the sum for a stack that will soon be added, if it is from the same
 * source as the last. The first returns a hash for the second.
 */
uint32_t sample_sums_prefetch_slot(const struct sample_sums *sums, uint32_t leaf,
                                   const struct known_frames *callers);
void sample_sums_prefetch_sum(const struct sample_sums *sums, uint32_t hash);

/* It has no time, CPU or period, and lasts as long as SUMS. */
struct heading sample_sums_heading(const struct sample_sums *sums, const struct sample_sum *sum);

void sample_sums_clear(struct sample_sums *sums);
