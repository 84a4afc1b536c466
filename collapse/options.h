/* fold's command line. */
#pragma once

#include "lib/cli/options.h"

/* Its options are stored in a struct fold_settings. */
extern const struct command fold_command;
