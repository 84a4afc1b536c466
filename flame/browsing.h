/* --browse: loads the profile, and gives it to the viewer in the terminal. */
#pragma once

#include "flame/options.h"
#include "lib/cli/program.h"

MUST_CHECK struct error *browsing_run(struct program *program, struct flame_options *options);
