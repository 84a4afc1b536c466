/* Looks at the start of an input, to tell whether it is perf script text and of which shape. */
#pragma once

#include "collapse/readers/perf_script/shape.h"

/* Returns false if START, the first bytes of an input or all of them, is not perf script text. */
bool survey_shape(struct shape *shape, struct span start, bool whole);
