/* The library that reads profiles: one call for any input, in the caller's own process. */
#pragma once

#include "collapse/load/options.h"

/*
 * Reads each of PATHS, where "-" is standard input, into an empty PROFILE, and merges it. It then
 * has a column at least. The caller applies the options' filters, and frees it even on failure.
 */
MUST_CHECK struct error *profile_load(struct profile *profile, const struct load_options *options,
                                      const string_list *paths, struct messages *messages);

/* In place of a profile, appends the table of --list or --missing, as the options ask. */
MUST_CHECK struct error *profile_list(struct buffer *out, const struct load_options *options,
                                      const string_list *paths, struct messages *messages);
