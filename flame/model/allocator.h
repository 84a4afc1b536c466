/* Which function of a stack asked for its memory. */
#pragma once

#include "lib/profile/profile.h"

/*
 * By stack: the innermost frame that is no part of malloc, new or a standard container. Frames of
 * one function all give the same one. The caller frees the array.
 */
uint32_t *allocators_find(const struct profile *profile, bool is_reversed);
