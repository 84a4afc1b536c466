/* An icicle graph in text, for people on a server. */
#pragma once

#include "flame/model/graph.h"

/* As wide as --width says, or else the terminal. Colour honours NO_COLOR. */
void terminal_add_graph(struct buffer *out, const struct graph *graph);
