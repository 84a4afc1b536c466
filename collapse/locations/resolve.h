/* The pass that looks up each distinct address of an input once. */
#pragma once

#include "collapse/locations/locations.h"

/* Gives every address its frames. Each module is read by one of the WORKERS. */
void locations_resolve(struct locations *locations, unsigned workers);

/*
 * While the input is still read: does so for the addresses that are new since the last call, and
 * keeps the DWARF for the next. JIT code gets a frame only where it is a line of its map.
 */
void locations_resolve_new(struct locations *locations);
