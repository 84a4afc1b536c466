/* Opens and closes the sources of symbols that last for a whole run. */
#pragma once

#include "collapse/symbols/files/symbol_options.h"
#include "lib/io/messages.h"

/* Fills in the last group of the options' members. Needs symbol_sources_close even if it fails. */
MUST_CHECK struct error *symbol_sources_open(struct symbol_options *options,
                                             const struct messages *messages);

/* After the last input: tells of failed downloads, and completes the folder of --save-symbols. */
MUST_CHECK struct error *symbol_sources_finish(const struct symbol_options *options,
                                               struct messages *messages);
void symbol_sources_close(struct symbol_options *options);
