/* Works out from the times what the input does not say of itself. */
#pragma once

#include "flame/chart/lane.h"

/* The time from one sample of a running thread to its next. It is never 0. */
uint64_t interval_of_samples(const lane_list *lanes);

/* The step of text that was sliced, or 0 if it does not look so. */
uint64_t interval_of_slices(const lane_list *lanes);
