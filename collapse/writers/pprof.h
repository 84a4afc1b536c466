/* Writes a profile as gzipped pprof. */
#pragma once

#include "collapse/core/build_ids.h"
#include "lib/folded/header.h"
#include "lib/io/output.h"
#include "lib/profile/profile.h"

/*
 * Files, lines and mappings come from each name's facts, or else from its text. WITH_COUNTS adds a
 * `samples` type with each stack's number of samples.
 */
MUST_CHECK struct error *pprof_write(struct profile *profile, const struct header *header,
                                     const struct build_ids *build_ids, bool with_counts,
                                     struct output *output);
