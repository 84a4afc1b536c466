/* The functions that changed most, and whether they pass --fail-over and --fail-total. */
#pragma once

#include "diff/rows.h"

struct threshold {
    bool is_set;
    double value;
};

struct report_options {
    int format;
    enum sort_key order; /* Without one, shares are compared and not amounts. */
    unsigned limit;
    struct threshold self_share; /* In percentage points. */
    struct threshold total;      /* In percent. */
    bool is_focused;
    bool on_terminal;
};

/* Returns whether a check failed. */
bool report_write(const struct comparison *comparison, const struct report_options *options,
                  struct buffer *out, struct messages *messages);
