/* What a line of BCC's, DTrace's or SystemTap's output is, as far as its own shape tells. */
#pragma once

#include "collapse/locations/raw_frame.h"

/* DTrace indents a key by the first, and a frame by the second or more, as no other tracer does. */
enum { DTRACE_KEY_INDENT = 2, DTRACE_FRAME_INDENT = 12 };

enum line_kind {
    LINE_BLANK,
    LINE_HEADING,   /* BCC's first line, or one that names a probe of DTrace's. */
    LINE_OTHER,     /* Any other line that is not indented. */
    LINE_TEXT,      /* A frame, or DTrace's keys. */
    LINE_NUMBER,    /* A count, or a key of DTrace's. Other keys may come before it. */
    LINE_NO_COUNT,  /* A row of a histogram, or a number that is negative or too large. */
    LINE_TASK,      /* `-  comm (PID)` or `comm [PID]` */
    LINE_PARTY,     /* `waker:  comm` or `target:  comm` */
    LINE_SPACE_END, /* `--` or `-`, between the kernel's frames and the user's. */
    LINE_WAKER_END, /* `--  --`, between a waker's frames and a sleeper's. */
};

struct indented_line {
    enum line_kind kind;
    size_t indent;    /* In columns. */
    struct span text; /* Without the blanks around it. */
    struct span keys; /* What comes before a number. */
    uint64_t number;
    struct task task;
    const char *unit; /* Of the counts below a heading, or NULL if it does not tell. */
};

/* The result borrows from LINE. */
struct indented_line indented_line_parse(struct span line);

/* Removes and returns the text up to the next run of blanks that is more than one space. */
struct span indented_line_cut_column(struct span *rest);
