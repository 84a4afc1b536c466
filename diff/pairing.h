/* What a graph needs to know of a comparison that its two counts a line do not tell. */
#pragma once

#include "diff/comparison.h"

/* Call it while the sides have their true totals. NORMALISES says that BEFORE will be scaled. */
struct pairing pairing_of(const struct comparison *comparison, bool normalises);
