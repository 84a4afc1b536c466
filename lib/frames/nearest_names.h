/* The functions that a user may have meant by a pattern that matches none. */
#pragma once

#include "lib/frames/frame_table.h"

/* Appends `; the nearest: a, b, c`, or nothing if no function is near the pattern's longest word.
 */
void nearest_names_add(struct buffer *out, const char *pattern, const struct frame_table *frames);
