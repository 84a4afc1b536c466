/* The lines of a JVM's thread dump. Each function takes a line without blanks at its ends. */
#pragma once

#include "collapse/locations/raw_frame.h"
#include "lib/profile/timestamp.h"

/* Takes `2024-01-31 23:59:59`, which names no zone. The time reads it as UTC, the date as local. */
bool jstack_line_parse_time(struct span line, struct clock_reading *reading);

/* Takes jcmd's `PID:`. */
bool jstack_line_parse_pid(struct span line, int32_t *pid);

/* Whether the line ends a thread's heading, which a line break in the name can split. */
bool jstack_line_ends_heading(struct span line);

struct jstack_heading {
    struct task task;
    struct span state; /* UNKNOWN, unless ThreadInfo.toString printed the heading. */
    bool is_busy;      /* The thread has been on a CPU for over half of its life. */
    bool is_waiting; /* It waits for a monitor, if only within the JVM, where it counts as RUNNABLE.
                      */
};

/* The heading starts with a quote. */
struct jstack_heading jstack_line_parse_heading(struct span heading);

/* A thread's name without the `-N` that tells it from the others of its pool. */
struct span jstack_line_pool_name(struct span name);

struct jstack_frame {
    struct raw_frame frame;
    bool is_native;
};

/* TEXT is what follows `at `. The result points into it. */
bool jstack_line_parse_frame(struct span text, struct jstack_frame *result);

/* `java.lang.Thread.run` as `j.l.Thread.run`. The result lies in SCRATCH. */
struct span jstack_line_shorten(struct span method, struct buffer *scratch);

/* Whether the line tells of a lock, a compiler's task or the JVM's own list of threads. */
bool jstack_line_is_detail(struct span line);
