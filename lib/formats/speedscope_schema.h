/* What the reader and the writer of speedscope's JSON share. */
#pragma once

#include "lib/base/span.h"

#define SPEEDSCOPE_SCHEMA "https://www.speedscope.app/file-format-schema.json"
#define SPEEDSCOPE_EXPORTER "flamekit"

struct speedscope_unit {
    const char *name;
    const char *ours;     /* NULL for `none`. */
    uint64_t nanoseconds; /* 0 if it is not one of time. */
};

/* By speedscope's name, and by ours, which may be NULL. Any other unit is `none`. */
const struct speedscope_unit *speedscope_unit_named(struct span name);
const struct speedscope_unit *speedscope_unit_of(const char *ours);
