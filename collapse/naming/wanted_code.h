/* Looks up an input's addresses for a program that will list the code of only some functions. */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/naming/namer.h"

/*
 * As locations_resolve. If the patterns of the code units match symbols, only those get places, and
 * no DWARF is read. Otherwise they may mean an inlined function, and all is looked up.
 */
void wanted_code_resolve(struct locations *locations, const struct naming_options *naming,
                         unsigned workers);
