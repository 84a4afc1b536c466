/* One thread of a dump, printed a frame to a line with the leaf first. It makes one sample. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/core/time_sorter.h"
#include "lib/io/chunks.h"

/* Set the collector and the lines' input, and zero the rest. */
struct dumped_thread {
    struct collector *collector;
    struct line_reader lines;
    struct buffer name;
    struct sample sample; /* The reader fills in the ids, the time and the labels. */
    id_list stack;        /* Leaf first. */
    uint64_t first_line;  /* 0 between threads. */
    bool is_spoiled;      /* It has been counted as damage, and will be dropped. */
    uint64_t kept;        /* How many threads have been given to the collector. */
    uint32_t event;       /* Set with the first of those. */
    struct time_sorter sorter;
    struct damage damage;
    struct damage passed_over; /* Lines of other text, such as a shell's or a log's. */
};

/* Starts a thread at the current line. The name is copied. */
void dumped_thread_start(struct dumped_thread *thread, struct span name);

void dumped_thread_add_frame(struct dumped_thread *thread, struct raw_frame frame);

/* Counts the current line as damage, and has the open thread dropped. CAUSE is a string literal. */
void dumped_thread_spoil(struct dumped_thread *thread, const char *cause);

/* Accounts for a line that is no part of a dump. */
void dumped_thread_pass_over(struct dumped_thread *thread);

static inline bool dumped_thread_is_sample(const struct dumped_thread *thread) {
    return thread->first_line && !thread->is_spoiled && thread->stack.count;
}

/* Gives the open thread to the collector, if it is a sample. */
MUST_CHECK struct error *dumped_thread_end(struct dumped_thread *thread);

/* Tells of what was skipped, frees the thread and its lines, and returns ERROR or else theirs. */
MUST_CHECK struct error *dumped_thread_finish(struct dumped_thread *thread, struct error *error);
