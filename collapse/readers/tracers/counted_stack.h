/* A stack that a tracer prints a frame to a line, leaf first, with a count at its end. */
#pragma once

#include "collapse/core/collector.h"
#include "lib/io/chunks.h"

/* What one line of a stack gave. */
struct printed_frame {
    uint32_t text; /* Its id among the record's texts. */
    bool is_finished_name;
    bool starts_part;
};

/* Set the collector and zero the rest. */
struct counted_stack {
    struct collector *collector;
    bool has_whole_lines; /* Under --as-printed, a frame keeps even its offset. */
    struct names texts;   /* Each distinct frame line, root and command once. */
    VECTOR(struct printed_frame) printed;
    size_t parts; /* A record may hold several stacks, such as the kernel's and the user's. */
    bool part_ended;
    VECTOR(struct span) roots;
    struct task task;
    bool has_task;
    VECTOR(struct raw_frame) frames;
    id_list locations;
    uint64_t first_line; /* 0 while the record is empty. */
    bool spoiled;        /* It has been counted as damage, and will be dropped. */
    uint64_t ended;      /* How many records have been given to the collector. */
    struct damage damage;
};

/* These copy the text. LINE_NUMBER is for messages. */
void counted_stack_add_frame(struct counted_stack *record, struct span text, uint64_t line_number);
void counted_stack_add_root(struct counted_stack *record, struct span text, uint64_t line_number);
void counted_stack_set_task(struct counted_stack *record, const struct task *task,
                            uint64_t line_number);

/* Adds `-`, which parts the kernel's frames from the user's, or `--`, which follows a waker's. */
void counted_stack_add_mark(struct counted_stack *record, struct span mark, uint64_t line_number);

/* Adds a command that is not the root, such as a waker's. */
void counted_stack_add_command(struct counted_stack *record, struct span comm,
                               uint64_t line_number);

/* The next frame, if there is one, starts another stack of the same record. */
void counted_stack_end_part(struct counted_stack *record);

/* Gives the record to the collector, unless it is spoiled, and starts a new one. */
MUST_CHECK struct error *counted_stack_end(struct counted_stack *record, uint32_t event,
                                           uint64_t count);

/* Counts the record as damage, once. CAUSE is a string literal. */
void counted_stack_spoil(struct counted_stack *record, uint64_t line_number, const char *cause);

/* Forgets the record. */
void counted_stack_clear(struct counted_stack *record);

/* Forgets a record that never got its count, as damage. */
void counted_stack_abandon(struct counted_stack *record);

/*
 * Accounts for a line that belongs to no stack. The tracers' own chatter is no damage, and nor is a
 * title or a shell prompt above the first stack.
 */
void counted_stack_skip_line(struct counted_stack *record, struct span text, uint64_t line_number);

/* Reports damage, frees the record and the lines, and returns ERROR or else theirs. */
MUST_CHECK struct error *counted_stack_finish(struct counted_stack *record,
                                              struct line_reader *lines, struct error *error);
