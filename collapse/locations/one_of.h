/* The frames of a location that stands for one of several calls in a function. */
#pragma once

#include "collapse/locations/locations.h"

/* Once every address has its frames, gives each such location what all its calls have in common. */
void one_of_resolve(struct locations *locations);
