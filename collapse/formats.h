/* The formats that fold reads. A new one is a folder in collapse/readers, and a row in formats.c.
 */
#pragma once

#include "collapse/settings.h"

/* NULL after the last. */
const char *format_name(size_t position);

/* Reads one input, in the format that the settings force or else the one that its content shows. */
MUST_CHECK struct error *format_read(const struct fold_settings *settings,
                                     struct collector *collector, const char *path);
