/*
 * Holds the samples of a text until its end, and gives them back in time order. Any line may be the
 * earliest, and both the ranges of --time and the slices count from that one.
 */
#pragma once

#include "collapse/core/sample.h"

/* A sample, and what its reader needs to have back with it. */
struct sorted_sample {
    struct sample sample; /* It has no roots. */
    uint64_t line;
    struct span extra;
};

/* All zeros is empty. */
struct time_sorter {
    VECTOR(struct sorter_entry) entries;
    struct names parts; /* Each distinct stack, text and list of labels, and each set of those. */
    VECTOR(struct label) labels;
    size_t next;
};

void time_sorter_deinit(struct time_sorter *sorter);

/* Whether the options depend on the order of samples. */
static inline bool time_sorter_is_needed(const struct sample_needs *needs) {
    return needs->order || needs->ranges;
}

/* Copies all that the sample points to. */
void time_sorter_add(struct time_sorter *sorter, const struct sorted_sample *added);

/* Samples of one time keep their order. Nothing may be added after the first call. */
bool time_sorter_next(struct time_sorter *sorter, struct sorted_sample *next);
