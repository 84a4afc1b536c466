/* The formats that are read. A new one is a folder in collapse/readers, and a row in formats.c.
 */
#pragma once

#include "collapse/load/options.h"

/* NULL after the last. */
const char *format_name(size_t position);

/* Reads one input, in the format that the options force or else the one that its content shows. */
MUST_CHECK struct error *format_read(const struct load_options *options,
                                     struct collector *collector, struct pairs *pairs,
                                     const char *path);
