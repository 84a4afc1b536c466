/* A program's options, described for people and for scripts. */
#pragma once

#include "lib/cli/options.h"

/* What --help prints. */
void help_add_summary(const struct command *command, struct buffer *out);

/* What --list-options prints: name, letter, value, choices and help, with tabs between. */
void help_add_table(const struct command *command, struct buffer *out);
