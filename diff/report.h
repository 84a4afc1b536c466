/* The functions that changed most, and whether they pass --fail-over and --fail-total. */
#pragma once

#include "diff/rows.h"
#include "diff/verdict.h"

struct report_options {
    int format;
    enum sort_key order; /* Without one, shares are compared and not amounts. */
    unsigned limit;
    struct threshold self_share; /* In percentage points. */
    struct threshold total;      /* In percent. */
    bool explains;               /* Findings take the place of the rows. */
    const char *input_words;     /* What ends their commands. */
    bool is_focused;
    bool on_terminal;
};

/* Returns whether a check failed. */
bool report_write(const struct comparison *comparison, const struct report_options *options,
                  struct buffer *out, struct messages *messages);
