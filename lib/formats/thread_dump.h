/* Recognises thread dumps, whose lines could also pass for folded text or for its comments. */
#pragma once

#include "lib/base/span.h"

/* START is the first bytes of an input. */
bool thread_dump_is_jstack(struct span start);
bool thread_dump_is_gdb(struct span start);

/* Whether START is text with a line that holds SIGN and passes the TEST, which also gets the next.
 */
bool thread_dump_has_line(struct span start, struct span sign,
                          bool (*test)(struct span line, struct span next));

/* Whether the line is the first of a dump of a JVM. */
static inline bool thread_dump_is_heading(struct span line) {
    return span_starts(line, SPAN("Full thread dump ")) && span_last(line) == ':';
}

/* Takes `"main" prio=5 Id=1 RUNNABLE`, the first line of Java's ThreadInfo.toString. */
bool thread_dump_parse_thread_info(struct span line, struct span *name, struct span *state);

/* In a frame that gdb printed, the blank between the function and its arguments, or NULL. */
const char *thread_dump_find_arguments(struct span frame);
