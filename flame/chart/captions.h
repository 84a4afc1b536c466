/* The words and numbers around a chart's frames. */
#pragma once

#include "flame/chart/blocks.h"

/* Appends a length of time, such as `1.25 ms`. */
void captions_add_length(struct buffer *out, uint64_t length);

/* The least round step between the ticks of an axis that is at least LEAST. */
uint64_t captions_tick_step(uint64_t least);

/* Appends TIME in seconds, with the decimals that STEP needs. */
void captions_add_tick(struct buffer *out, uint64_t time, uint64_t step);

void captions_add_lane_name(struct buffer *out, const struct chart *chart, const struct lane *lane);

/* The lane's name, and what is not drawn of it. */
void captions_add_lane(struct buffer *out, const struct chart *chart,
                       const struct lane_blocks *lane);

/* Appends a line for each way in which the input limits what the chart can show. */
void captions_add_caveats(struct buffer *out, const struct chart *chart);

/* Appends a line if there are lanes that are not drawn. */
void captions_add_hidden(struct buffer *out, const struct chart_blocks *blocks);
