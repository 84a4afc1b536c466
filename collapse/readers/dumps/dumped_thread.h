/* One thread of a dump, printed a frame to a line with the leaf first. It makes one sample. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/core/time_sorter.h"
#include "lib/io/chunks.h"

#define ENDS_WITHIN_STACK "the text ends within a stack, which is left out"
#define BROKEN_FRAME "a frame is cut off or mixed with other text, so its stack is left out"

/* Set the collector, the lines' input and the words for notes, and zero the rest. */
struct dumped_thread {
    struct collector *collector;
    struct line_reader lines;
    const char *frameless_kind; /* It completes "left out 2 threads ". */
    const char *cut_advice;     /* What to do about stacks that the producer has cut. */

    struct buffer name;
    struct sample sample; /* The reader fills in the ids, the time and any weight but 1. */
    struct buffer state;  /* Empty if the dump does not tell. */
    bool is_waiting;      /* It counts only with a state. */
    bool is_cut;
    VECTOR(struct label) labels;      /* Those of the reader's own. Their texts are borrowed. */
    id_list stack;                    /* Leaf first. */
    uint64_t first_line;              /* 0 between threads. */
    bool is_spoiled;                  /* It has been counted as damage, and will be dropped. */
    uint64_t kept;                    /* How many threads have been given to the collector. */
    uint64_t waiting, cut, frameless; /* More numbers of threads, for the notes. */
    uint32_t event;                   /* Set with the first of those. */
    struct time_sorter sorter;
    struct damage damage;
    struct damage passed_over; /* Lines of other text, such as a shell's or a log's. */
};

/* Starts a thread at the current line. The name is copied. */
void dumped_thread_start(struct dumped_thread *thread, struct span name);

void dumped_thread_add_frame(struct dumped_thread *thread, struct raw_frame frame);

/* Adds a frame that stands for those that the producer left out. */
void dumped_thread_add_cut(struct dumped_thread *thread);

void dumped_thread_set_state(struct dumped_thread *thread, struct span state, bool is_waiting);

/* Counts the current line as damage, and has the open thread dropped. CAUSE is a string literal. */
void dumped_thread_spoil(struct dumped_thread *thread, const char *cause);

/* Accounts for a line that is no part of a dump. */
void dumped_thread_pass_over(struct dumped_thread *thread);

/* Whether a thread is open for the frame in the current line. If not, that is damage. */
bool dumped_thread_takes_frame(struct dumped_thread *thread);

static inline bool dumped_thread_is_sample(const struct dumped_thread *thread) {
    return thread->first_line && !thread->is_spoiled && thread->stack.count;
}

/* Gives the open thread to the collector, if it is a sample. */
MUST_CHECK struct error *dumped_thread_end(struct dumped_thread *thread);

typedef struct error *dump_line_parser(void *parser, struct span line);

/* Gives PARSE each line without blanks at its end, and then an empty one. */
MUST_CHECK struct error *dumped_thread_parse_lines(struct dumped_thread *thread,
                                                   dump_line_parser *parse, void *parser);

/* Tells of what was skipped, frees the thread and its lines, and returns ERROR or else theirs. */
MUST_CHECK struct error *dumped_thread_finish(struct dumped_thread *thread, struct error *error);
