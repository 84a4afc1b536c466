/* One chunk of perf script text, as a worker has parsed it, and what the worker remembers. */
#pragma once

#include "collapse/readers/perf_script/frame_ids.h"
#include "collapse/readers/perf_script/heading_model.h"
#include "collapse/readers/perf_script/sample_sums.h"
#include "collapse/readers/perf_script/shape.h"
#include "collapse/readers/perf_script/stack_tail.h"
#include "collapse/trace/off_cpu.h"

struct script_sample {
    struct heading heading; /* Points into the chunk. */
    uint64_t line;
    uint32_t depth; /* How many of the batch's frames are its own. */
    enum task_change change;
    uint32_t count; /* How many samples it stands for. */
    uint64_t weight;
};

enum { MODEL_BITS = 4, TAILS = 32, STACKS_AHEAD = 32 };

/* The next short stacks. Each has two queries: for its leaf, and for all its callers. */
struct stacks_ahead {
    struct lines_query queries[2 * STACKS_AHEAD];
    size_t next;
    size_t count;
};

struct batch_options {
    struct frame_ids_options frames;
    bool keeps_task_changes; /* Switches, forks and exits are listed among the samples. */
    bool sums_samples;       /* Their order, times and CPUs do not matter. */
};

/* What the end of a chunk shows, if it is also the end of the input. */
enum script_end {
    END_WHOLE,
    END_IN_STACK,   /* No blank line follows the last sample's stack. */
    END_AT_HEADING, /* The last line is a heading, which a stack may have followed. */
    END_IN_LINE,    /* The last sample is one line with no newline, and may have been longer. */
};

/* What a worker remembers from chunk to chunk. */
struct script_memory {
    struct frame_ids frame_ids;
    struct known_lines known;
    struct sample_sums sums;
    struct batch_options options;
};

void script_memory_init(struct script_memory *memory, const struct batch_options *options);
void script_memory_deinit(struct script_memory *memory);

/* Line numbers count from 1 in each chunk. Set the shape and the memory, and zero the rest. */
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
    struct script_memory *memory;
    struct line_index index;
    struct stack_tail tails[TAILS]; /* By the low bits of the thread's id. */
    struct stacks_ahead ahead;
    struct heading_model models[1 << MODEL_BITS]; /* By the start of the line. */
};

void script_batch_deinit(struct script_batch *batch);

/* Counts the last line that was taken as damage. */
void script_batch_add_damage(struct script_batch *batch, const char *cause);

struct stack_tail *script_batch_tail(struct script_batch *batch, const struct heading *heading);

/* Its stack is the last DEPTH frames. */
struct script_sample *script_batch_add_sample(struct script_batch *batch,
                                              const struct heading *heading, uint64_t line,
                                              size_t depth);

/* Appends a sample for each sum that is held back. A parse does that when there are many. */
void script_batch_release_sums(struct script_batch *batch);
