/* A page with a flame chart: the lanes as its data and, if it opens with them, as its picture. */
#pragma once

#include "flame/chart/chart.h"
#include "flame/svg/svg.h"

/* This may thin CHART out. */
void chart_svg_add(struct buffer *out, const struct svg_options *options, struct chart *chart,
                   const struct frame_style *style, bool is_shown);
