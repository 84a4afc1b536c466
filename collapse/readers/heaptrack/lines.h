/* The lines of a chunk of a heaptrack log, nearly all of which are like `+ 1f` or `- 1f`. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/index.h"
#include "lib/base/span.h"

struct log_line {
    uint32_t start;
    uint32_t kind; /* The number of such a line, or NO_ID for any other. */
};

typedef VECTOR(struct log_line) log_lines;

/* Replaces LINES with those that end in a newline, and one more that starts where they end. */
void log_lines_split(log_lines *lines, struct span text);
