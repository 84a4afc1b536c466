/* POSIX already has a fold. Scripts that call it keep working with ours first on PATH. */
#pragma once

#include <stdbool.h>

#include "lib/base/error.h"

/* Whether there are options, and all of them are the system tool's. */
bool handover_is_wanted(int argc, char **argv);

/* Becomes the next fold on PATH that is not flamekit. Returns only on failure. */
MUST_CHECK struct error *handover_run(char **argv);
