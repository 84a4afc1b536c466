/* The timeline in the picture as written, for where no script runs. */
#pragma once

#include "flame/color/coloring.h"
#include "flame/model/timeline.h"
#include "flame/svg/layout.h"

/* At the usual width, a cell is then about three pixels each way at the least. */
#define HEAT_MAP_ROOM ((struct timeline_room){.columns = 400, .rows = 50})

/* Moves the frames down, to make room under the headings. */
void heat_map_make_room(struct layout *layout, const struct timeline *timeline);

void heat_map_add(struct buffer *out, const struct timeline *timeline, const struct layout *layout,
                  const struct color_options *colors);
