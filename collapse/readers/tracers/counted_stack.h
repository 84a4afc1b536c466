/* A stack that a tracer prints a frame to a line, leaf first, with a count at its end. */
#pragma once

#include "collapse/core/collector.h"
#include "lib/io/chunks.h"

/* Set the collector and zero the rest. */
struct counted_stack {
    struct collector *collector;
    /* The frames, one to a line. An empty line parts two stacks, such as the kernel's and the
     * user's. */
    struct buffer lines;
    size_t depth;
    struct names keys; /* Holds the text of the labels and the command. */
    VECTOR(struct span) labels;
    struct task task;
    bool has_task;
    id_list frames;
    uint64_t first_line; /* 0 while the record is empty. */
    struct damage damage;
};

/* LINE_NUMBER is for messages. */
void counted_stack_add_frame(struct counted_stack *record, struct span text, uint64_t line_number);
void counted_stack_add_label(struct counted_stack *record, struct span text, uint64_t line_number);
void counted_stack_set_task(struct counted_stack *record, const struct task *task,
                            uint64_t line_number);

/* Gives the record to the collector, and starts a new one. */
MUST_CHECK struct error *counted_stack_end(struct counted_stack *record, uint32_t event,
                                           uint64_t count);

/* Forgets a record that never got its count, as damage. */
void counted_stack_abandon(struct counted_stack *record);

/* Reports damage, frees the record and the lines, and returns ERROR or else theirs. */
MUST_CHECK struct error *counted_stack_finish(struct counted_stack *record,
                                              struct line_reader *lines, struct error *error);
