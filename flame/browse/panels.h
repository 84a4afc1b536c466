/* The text of the panels below the graph. Each starts with a line that is its heading. */
#pragma once

#include "flame/browse/view.h"

/* Appends COUNT rows of the table from FIRST on, as far as it has them. */
void panels_add_table(struct buffer *out, const struct view *view, const struct state *state,
                      size_t first, size_t count, size_t columns);

void panels_add_findings(struct buffer *out, struct view *view, struct span notes, size_t columns);

/* These list the function of a frame, over the whole profile. They return its hottest line. */
size_t panels_add_source(struct buffer *out, struct view *view, uint32_t frame);
size_t panels_add_code(struct buffer *out, struct view *view, uint32_t frame);
