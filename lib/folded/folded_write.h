/* Writes a profile as folded text. */
#pragma once

#include "lib/io/output.h"
#include "lib/stack_log/log_merge.h"

/*
 * Writes the stacks sorted by their bytes, or in time order if the profile keeps it. A differential
 * has both columns, and plain text only AFTER.
 */
MUST_CHECK struct error *folded_write(struct profile *profile, bool differential,
                                      struct output *output, unsigned workers);

/* Writes all stacks that LOG gives, whose frames are ids of NAMES. */
MUST_CHECK struct error *folded_write_log(struct log_merge *log, const struct names *names,
                                          struct output *output, unsigned workers);
