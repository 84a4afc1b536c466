/* The present view as an SVG. */
#pragma once

#include "flame/browse/view.h"

/* Writes a new file in the current folder, and appends its name or what went wrong to MESSAGE. */
void save_view(const struct view *view, const struct state *state, struct buffer *message);
