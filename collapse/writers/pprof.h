/* Writes a profile as gzipped pprof. */
#pragma once

#include "lib/io/output.h"
#include "lib/profile/profile.h"

/* Each column becomes a sample type. Files, lines and mappings come from the frames. */
MUST_CHECK struct error *pprof_write(struct profile *profile, struct output *output);
