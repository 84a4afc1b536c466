/* Turns the samples and waits of a lane, which may overlap, into segments that do not. */
#pragma once

#include "flame/chart/lane.h"

/* Whether they overlap more than the unevenness of one thread's timer explains. */
bool segments_overlap(const struct lane *lane);

/* Moves them to as many new mixed lanes as overlap, which are appended to OUT. */
void segments_spread(struct lane *lane, lane_list *out);

/* Makes samples meet their near neighbours, and merges equal ones. Longer gaps stay. */
void segments_join(struct lane *lane);

weight_t segments_heaviest_slice(const struct lane *lane);

/*
 * Lays those of each slice side by side. FULL is the weight that fills a slice, or 0 if they have
 * their lengths already.
 */
void segments_fill_slices(struct lane *lane, uint64_t slice, weight_t full);

/*
 * Lets one segment stand for its neighbours, in each stretch of time under RESOLUTION. It is the
 * one in the middle, so this is like sampling more slowly.
 */
void segments_thin_out(struct lane *lane, uint64_t resolution);
