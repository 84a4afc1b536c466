/* One chunk of perf script text, parsed by a worker with a table of frames of its own. */
#pragma once

#include "collapse/readers/perf_script/frame_cache.h"
#include "collapse/readers/perf_script/heading_model.h"
#include "collapse/readers/perf_script/shape.h"
#include "collapse/readers/perf_script/stack_tail.h"
#include "collapse/trace/off_cpu.h"

struct script_sample {
    struct heading heading; /* Points into the chunk. */
    uint64_t line;
    uint32_t depth; /* How many of the batch's frames are its own. */
    enum task_change change;
};

/* What the end of a chunk shows, if it is also the end of the input. */
enum script_end {
    END_WHOLE,
    END_IN_STACK,   /* No blank line follows the last sample's stack. */
    END_AT_HEADING, /* The last line is a heading, which a stack may have followed. */
    END_IN_LINE,    /* The last sample is one line with no newline, and may have been longer. */
};

/* Line numbers count from 1 in each chunk. */
struct script_batch {
    VECTOR(struct script_sample) samples;
    id_list frames; /* Sample after sample, each leaf first. */
    uint64_t lines;
    uint64_t good_lines;
    uint64_t stacked; /* Samples that have a call stack. */
    uint64_t lost;    /* Samples that perf says it lost. */
    uint64_t trace_errors;
    uint64_t unmerged_line; /* The first that starts the user part of an earlier stack, or 0. */
    struct damage damage;
    enum script_end end;
    struct span last_heading; /* The last sample's first line, and what follows its last line. */
    struct span after_sample;

    const struct shape *shape;
    struct frame_cache cache;
    struct stack_tail tail;
    struct heading_model model;
    bool keeps_task_changes;
};

/*
 * The batch borrows SHAPE. KEEPS_TASK_CHANGES makes it list switches,
 * forks and exits among the samples.
 */
void script_batch_init(struct script_batch *batch, const struct shape *shape,
                       const struct frame_cache_options *options, bool keeps_task_changes);
void script_batch_deinit(struct script_batch *batch);

/* Replaces the batch's contents, but keeps the frames that its cache knows. */
void script_batch_parse(struct script_batch *batch, struct span text);
