/* Writes a profile as folded text. */
#pragma once

#include "lib/io/output.h"
#include "lib/profile/profile.h"

/*
 * Writes the stacks sorted by their bytes, or in time order if the profile keeps it. A differential
 * has both columns, and plain text only AFTER.
 */
MUST_CHECK struct error *folded_write(struct profile *profile, bool differential,
                                      struct output *output, unsigned workers);
