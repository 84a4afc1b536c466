/* The frames of a location that stands for one of several calls in a function. */
#pragma once

#include "collapse/locations/locations.h"

/* Once every address has frames, gives each such location from FIRST on what its calls share. */
void one_of_resolve(struct locations *locations, uint32_t first);
