/* --browse on a pipe: the viewer shows the samples as they come, and at last the whole profile. */
#pragma once

#include "flame/options.h"
#include "lib/cli/program.h"

/* The program's one input is a pipe. If the reader quits before that ends, this does not return. */
MUST_CHECK struct error *live_run(struct program *program, struct flame_options *options);
