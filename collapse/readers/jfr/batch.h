/* The samples of one chunk, as a worker decodes and sums them. */
#pragma once

#include "collapse/heap/block_log.h"
#include "collapse/readers/jfr/stacks.h"
#include "collapse/readers/jfr/survey.h"

/* The samples that differ only in time and weight. */
struct jfr_group {
    enum jfr_kind kind;
    struct jfr_stack stack;
    struct task task;
    struct label label; /* With no value, there is none. */
    bool is_repeat;     /* Its events are second copies of others. */
    weight_t weight;
    uint64_t count;
};

/* One sample of a group. */
struct jfr_moment {
    uint64_t time;
    uint64_t weight;
    uint32_t group;
    uint32_t count;
    bool is_wait; /* It lasts for as long as it weighs. */
};

typedef VECTOR(struct jfr_moment) jfr_moments;

/* Zero it, set the first six, and call jfr_stacks_init. Each decoding replaces the one before. */
struct jfr_batch {
    bool needs_times;
    bool needs_blocks;
    bool needs_only_blocks; /* Of native allocations, whose moments are then left out. */
    bool needs_labels;
    bool needs_tasks; /* Even of the samples whose stacks are not needed. */
    const struct jfr_first_allocations *first_allocations;
    struct jfr_stacks stacks;
    VECTOR(struct jfr_group) groups;
    jfr_moments moments;  /* Only with needs_times. */
    block_events blocks;  /* Only with needs_blocks. Their sites are positions in `groups`. */
    weight_t early_bytes; /* What kept samples held of the time before their recording. */

    struct jfr_chunk chunk;
    struct names group_keys;
    struct names texts; /* Of tasks and labels. */
};

void jfr_batch_deinit(struct jfr_batch *batch);

/* Returns NULL, or why the chunk gives no samples. */
const char *jfr_batch_decode(struct jfr_batch *batch, const struct file_part *file,
                             const struct jfr_part *part);
