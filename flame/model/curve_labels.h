/* The words and the axes of a graph's curve, which all of its drawings share. */
#pragma once

#include "flame/model/graph.h"

/* Appends a weight with its unit, as `1.5 MiB`. */
void curve_add_amount(struct buffer *out, const struct graph *graph, weight_t weight);

/* Round steps that divide the axes into at most so many parts. */
weight_t curve_weight_step(const struct graph *graph, double parts);
uint64_t curve_time_step(const struct curve *curve, double parts);

/* Appends the label of a time on the axis. */
void curve_add_tick(struct buffer *out, const struct curve *curve, uint64_t time);

/* Appends ` at the peak (0.4 s)` or the like. */
void curve_add_moment(struct buffer *out, const struct graph *graph, size_t point);

/* Appends what the curve is of, and what its time counts if that is not seconds. */
void curve_add_caption(struct buffer *out, const struct curve *curve);

/* Replaces OUT's contents with the name of a band. */
void curve_name_band(struct buffer *out, const struct graph *graph, size_t band);
