/* The pass that looks up each distinct address of an input once. */
#pragma once

#include "collapse/locations/locations.h"

/* Gives every address its frames. Each module is read by one of the WORKERS. */
void locations_resolve(struct locations *locations, unsigned workers);
