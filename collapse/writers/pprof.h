/* Writes a profile as gzipped pprof. */
#pragma once

#include "lib/folded/header.h"
#include "lib/io/output.h"
#include "lib/profile/profile.h"

/* WITH_COUNTS adds a `samples` type with each stack's number of samples. */
MUST_CHECK struct error *pprof_write(struct profile *profile, const struct header *header,
                                     bool with_counts, struct output *output);
