/* The lanes as flame/viewer/chart/lanes.js reads them. */
#pragma once

#include "flame/chart/chart.h"
#include "flame/svg/viewer_data.h"

/*
 * Appends, packed: a line of JSON, how many units of weight here make one of DATA's, and then four
 * columns of varints with a row for each segment. They are the gap before it and its length in
 * microseconds, its weight, and twice its stack as in timeline_data.h, plus one for a wait.
 * A chart with too many segments is first thinned out.
 */
void chart_data_add(struct buffer *out, struct chart *chart, const struct viewer_data *data);
