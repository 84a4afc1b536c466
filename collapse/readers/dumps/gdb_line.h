/* The lines of gdb's backtraces. */
#pragma once

#include "collapse/locations/raw_frame.h"

/* Removes a leading `#N` and its blanks. */
bool gdb_line_cut_number(struct span *line, uint64_t *number);

struct gdb_frame {
    struct raw_frame frame; /* Its function is as printed, and `??` if it is unknown. */
    bool has_address;
    bool is_mark; /* Such as `<signal handler called>`. */
};

/* TEXT is a whole frame after its number, with wrapped lines joined. The result points into it. */
bool gdb_line_parse_frame(struct span text, struct gdb_frame *result);

/* Takes `Thread 2 (Thread 0x7f00 (LWP 71) "name"):` and its shorter forms. */
bool gdb_line_parse_thread(struct span line, struct task *task, uint64_t *number);

/* Whether the line could be what a cut has left of such a heading. */
bool gdb_line_may_start_thread(struct span line);

/* Whether gdb follows the line with the current frame, which looks like the start of a stack. */
bool gdb_line_announces_frame(struct span line);

/* Whether it is one of the lines that gdb prints around backtraces. */
bool gdb_line_is_chatter(struct span line);

/* The line without prompts, colours and trailing blanks. It may lie in SCRATCH. */
struct span gdb_line_clean(struct span line, struct buffer *scratch);
