/* Recognises thread dumps, whose lines could also pass for folded text or for its comments. */
#pragma once

#include "lib/base/span.h"

/* START is the first bytes of an input. */
bool thread_dump_is_jstack(struct span start);
bool thread_dump_is_gdb(struct span start);

/* Whether the line is the first of a dump of a JVM. */
static inline bool thread_dump_is_heading(struct span line) {
    return span_starts(line, SPAN("Full thread dump ")) && span_last(line) == ':';
}

/* In a frame that gdb printed, the blank between the function and its arguments, or NULL. */
const char *thread_dump_find_arguments(struct span frame);
