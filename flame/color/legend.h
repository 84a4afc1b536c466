/* The key to the colours, and the note on stacks that a differential cannot show. */
#pragma once

#include "flame/color/coloring.h"

/* Returns the number of entries, which is 0 if the colours mean nothing. */
size_t legend_of(const struct color_options *options, const struct graph *graph,
                 struct legend_entry entries[MOST_LEGEND_ENTRIES]);

/* Appends a sentence on the stacks that only BEFORE has, if there are any. */
void legend_add_vanished(struct buffer *out, const struct graph *graph);
