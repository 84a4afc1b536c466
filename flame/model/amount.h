/* Weights as people read them. */
#pragma once

#include "flame/model/graph.h"

/* Appends `323.32 ms`, or the count and its name if --countname or --factor was given. */
void amount_add(struct buffer *out, const struct graph *graph, const struct measure *measure,
                weight_t weight);
