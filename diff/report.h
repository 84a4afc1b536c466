/* The functions that changed most, and whether they pass --fail-over. */
#pragma once

#include "lib/folded/header.h"
#include "lib/profile/profile.h"
#include "lib/report/table.h"

struct report_options {
    int format;
    unsigned limit;
    bool has_threshold;
    double threshold; /* In percentage points. */
};

/* Returns whether a function's self share grew too much. */
bool report_write(const struct profile *profile, const struct header headers[COLUMNS],
                  const struct report_options *options, struct buffer *out,
                  struct messages *messages);
