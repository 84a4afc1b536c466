/* fold's command line. */
#pragma once

#include "lib/cli/options.h"

/* Its options are stored in a struct fold_settings. */
extern const struct command fold_command;

/* The alias stackcollapse-jstack.pl gives this as its first argument. */
#define ASK_FOR_JSTACK_SPELLINGS "--jstack-spellings"

/* Abbreviations become that script's. They would clash with those of stackcollapse-perf.pl. */
void options_use_jstack_spellings(struct command *command);
