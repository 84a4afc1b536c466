/* The units that mean something to us, and what other tools call them. */
#pragma once

#include "lib/base/span.h"

/* The word for weights whose unit is not known. */
#define UNKNOWN_UNIT_WORD "counts"

struct unit {
    const char *name;      /* As in a header. */
    const char *long_name; /* As in pprof and speedscope. */
    uint64_t nanoseconds;  /* 0 if it is not one of time. */
};

/* These return NULL for any other unit. NAME may be NULL. */
const struct unit *unit_named(const char *name);
const struct unit *unit_with_long_name(struct span long_name);

static inline uint64_t unit_nanoseconds(const char *name) {
    return unit_named(name) ? unit_named(name)->nanoseconds : 0;
}
