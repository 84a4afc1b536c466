/* A stack that a tracer prints a frame to a line, leaf first, with a count at its end. */
#pragma once

#include "collapse/core/collector.h"

/* Set the collector and zero the rest. */
struct count_record {
    struct collector *collector;
    struct namer namer;
    struct buffer
        lines; /* Of frames. An empty one parts two stacks, such as the kernel's and the user's. */
    size_t depth;
    id_list roots;
    id_list frames;
    uint64_t first_line; /* 0 while the record is empty. */
    struct damage damage;
};

/* LINE_NUMBER is for messages. */
void count_record_add_frame(struct count_record *record, struct span text, uint64_t line_number);
void count_record_add_root(struct count_record *record, const struct task *task,
                           uint64_t line_number);

/* Gives the record to the collector, and starts a new one. */
MUST_CHECK struct error *count_record_end(struct count_record *record, uint32_t event,
                                          uint64_t count);

/* Forgets a record that never got its count, as damage. */
void count_record_abandon(struct count_record *record);

/* Reports damage, frees the record and the lines, and returns ERROR or else theirs. */
MUST_CHECK struct error *count_record_finish(struct count_record *record, struct line_reader *lines,
                                             struct error *error);
