/* flame --browse: the viewer in a terminal. */
#pragma once

#include "flame/browse/view.h"

/* Takes the profile, leaves it empty, and returns when the reader quits. */
MUST_CHECK struct error *browse(struct profile *profile, const struct browse_options *options);
