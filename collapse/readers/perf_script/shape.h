/* Which lines of a perf script text start a sample. That depends on the fields that -F chose. */
#pragma once

#include "collapse/readers/perf_script/heading.h"

struct shape {
    unsigned fields;        /* Those of the first heading. */
    bool flat;              /* Each sample is one line. */
    bool headless;          /* There is nothing but frames, and blank lines between the samples. */
    bool has_stacks;        /* The text starts with samples that have call stacks. */
    bool lacks_blank_lines; /* Headings follow stacks directly, which they never do from perf. */
    bool has_dsos;          /* Every frame at the start of the text names its file. */
};

/* Whether the heading, which was parsed from LINE, has a time and is not in a comment. */
bool shape_is_timed(struct span line, const struct heading *heading);

/* Whether the line starts a sample whatever comes before it. It is parsed either way. */
bool shape_is_sure_heading(const struct shape *shape, struct span line, struct heading *heading);

/* Whether a line that is not a sure heading starts a sample when none is open. */
bool shape_is_heading(const struct shape *shape, struct span line, const struct heading *heading);

/* Whether every sample starts with a sure heading, so that blank lines need not mark its end. */
static inline bool shape_has_sure_headings(const struct shape *shape) {
    return shape->fields & FIELD_TIME;
}

bool shape_is_comment(struct span line);

/* Whether the line is a report of perf's Intel PT decoder. Those stand between the samples. */
bool shape_is_trace_error(struct span line);

/* Whether the line is a later one of a record of namespaces or of changed kernel code. */
bool shape_continues_record(struct span line);

/* -F +metric adds lines that start like a heading, and have a tab and `metric:` for an event. */
bool shape_is_metric(struct span line, const struct heading *heading);

/* Whether the line has a frame's form: after a tab, or else in a way that leaves little doubt. */
bool shape_is_frame(struct span line);

/* A record_cutter, whose context is a shape. */
size_t shape_cut(struct span lines, const void *shape);
