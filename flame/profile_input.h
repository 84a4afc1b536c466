/* Reads flame's profile, with the facts that the chosen drawing needs. */
#pragma once

#include "flame/options.h"
#include "lib/cli/program.h"

/* Fills the graph's profile and header, and the libraries of --colors dso. The profile keeps time
 * if the drawing can use it. */
MUST_CHECK struct error *profile_input_read(struct graph *graph, struct flame_options *options,
                                            struct program *program);
