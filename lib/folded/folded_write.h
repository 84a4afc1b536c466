/* Writes a profile as folded text. */
#pragma once

#include "lib/io/output.h"
#include "lib/profile/profile.h"

/*
 * Writes the stacks in the profile's order, or its runs if it keeps those. A differential has both
 * of its counts, and any other profile that of its main column.
 */
MUST_CHECK struct error *folded_write(struct profile *profile, struct output *output);
