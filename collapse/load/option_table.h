/* The command line of the loader. */
#pragma once

#include "collapse/load/options.h"
#include "lib/cli/options.h"

/* The options that every program that reads profiles takes. */
extern const struct option_table load_option_table;

void load_options_deinit(struct load_options *options);

/* Checks the options against each other, and that the files they name are there. */
MUST_CHECK struct error *load_options_check(const struct load_options *options);
