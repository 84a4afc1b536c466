/* The values of a graph that has several. Each is a column of its profile. */
#pragma once

#include "flame/model/graph.h"
#include "lib/io/messages.h"

/*
 * Comes before graph_build. Refuses the options that describe one value. If the main column has no
 * weight, the first that has some takes its place.
 */
MUST_CHECK struct error *values_settle(struct graph *graph, struct messages *messages);

/* Appends a value's name for people. One that an earlier value has too gets its number. */
void values_add_name(struct buffer *out, const struct profile *profile, size_t column);
