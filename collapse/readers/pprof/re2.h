/* The patterns in a profile are RE2's. This reads their common syntax, and refuses the rest. */
#pragma once

#include "collapse/readers/pprof/automaton.h"

/*
 * STEPS must be empty, and the caller frees it either way. Returns NULL, or else what the pattern
 * has that is not supported, such as "a syntax error".
 */
const char *re2_compile(step_list *steps, struct span pattern);
