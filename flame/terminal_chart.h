/* A flame chart in text: an axis, and below it the lanes. */
#pragma once

#include "flame/chart/chart.h"
#include "flame/terminal.h"

void terminal_chart_add(struct buffer *out, const struct terminal_options *options,
                        const struct chart *chart);
