/* One chunk of perf script text, parsed by a worker with name tables of its own. */
#pragma once

#include "collapse/readers/perf_script/frame_cache.h"
#include "collapse/readers/perf_script/heading_model.h"
#include "collapse/readers/perf_script/shape.h"
#include "collapse/trace/off_cpu.h"

struct script_sample {
    struct heading heading; /* Points into the chunk. */
    uint64_t line;
    uint32_t root;
    uint32_t depth; /* How many of the batch's frames are its own. */
    enum task_change change;
};

/* Line numbers count from 1 in each chunk. */
struct script_batch {
    struct names names;
    VECTOR(struct script_sample) samples;
    id_list frames; /* Sample after sample, each leaf first. */
    uint64_t lines;
    uint64_t good_lines;
    uint64_t stacked; /* Samples that have a call stack. */
    uint64_t lost;    /* Samples that perf says it lost. */
    struct damage damage;

    const struct shape *shape;
    struct frame_cache cache;
    struct heading_model model;
    struct task last_task;
    uint32_t last_root;
};

/* The batch must stay where it is. All else is borrowed, and EXPANDER is NULL without --inline. */
void script_batch_init(struct script_batch *batch, const struct fold_settings *settings,
                       const struct shape *shape, struct expander *expander);
void script_batch_deinit(struct script_batch *batch);

/* Replaces the batch's contents, names aside. */
void script_batch_parse(struct script_batch *batch, struct span text);
