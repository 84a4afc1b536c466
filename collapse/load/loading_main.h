/* What the mains of all programs that read profiles share. */
#pragma once

#include "collapse/load/load.h"
#include "collapse/load/option_table.h"
#include "lib/cli/program.h"

/*
 * As program_main, for SETTINGS that start with a struct load_options. COMMAND shares the table of
 * those. They are checked before BODY runs, and under --list it does not run.
 */
int loading_main(const struct command *command, int argc, char **argv, void *settings,
                 program_body *body);
