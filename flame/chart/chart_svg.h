/* A flame chart as an SVG document: a complete picture, and the viewer with its data. */
#pragma once

#include "flame/chart/chart.h"
#include "flame/svg/svg.h"

/* This may thin CHART out. */
void chart_svg_add(struct buffer *out, const struct svg_options *options, struct chart *chart,
                   const struct frame_style *style, unsigned workers);
