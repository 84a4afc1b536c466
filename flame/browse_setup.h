/* What the viewer in the terminal is given, whether the input is whole or still growing. */
#pragma once

#include "flame/browse/browse.h"
#include "flame/options.h"
#include "lib/cli/program.h"

/* Filters the profile that was loaded. Fails if there is nothing to show. */
MUST_CHECK struct error *browse_setup_profile(struct graph *graph,
                                              const struct flame_options *options,
                                              struct messages *messages);

/* This also chooses the colours for the graph. The result borrows from the last two. */
struct browse_options browse_setup_options(const struct graph *graph, struct flame_options *options,
                                           const struct program *program);
